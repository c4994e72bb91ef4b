"""What is never stored: secret attributes, and secrets inside any text. docs/masks.md says what counts as one.

Users write the text, so no pattern here may take more than linear time: repeats are possessive or bounded.
"""

from .ad_syntax import keep_valid
from .attributes import attribute_pattern
from .names import name_pattern
from .rule import MASK
from .search import hint, mask, mask_ads, mask_file

__all__ = ["MASK", "attribute_pattern", "hint", "keep_valid", "mask", "mask_ads", "mask_file", "name_pattern"]
