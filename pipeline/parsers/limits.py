"""Bounds on input, well above real use. A refusal names its limit."""

MIB = 1 << 20

RECORD_BYTES = 16 * MIB  # one ad or event
LINE_BYTES = 4 * MIB  # one attribute
NESTING = 64  # brackets in an expression, ads within ads
EXPRESSION_CHARS = 50_000  # an expression with everything it refers to written out
MATCHING_STEPS = 500_000  # evaluations, or as much other work, in matching a night's idle jobs
INCLUDE_DEPTH = 32  # INCLUDE and SPLICE
DAG_NODES = 2_000_000
DAG_FILE_BYTES = 1024 * MIB  # a DAG or dagman.out
SUBMIT_FILE_BYTES = 4 * MIB
PACKED_FREE_BYTES = 64 * MIB  # a compressed file may hold this much, plus
PACKED_RATIO = 300  # this many times its own size
OUTPUT_TAIL_BYTES = 16 * 1024  # how much is kept from the end of a failed attempt's output
KICKSTART_BYTES = 4 * MIB
EVIDENCE_CHARS = 2_000


class LimitError(ValueError):
    """Input went past a limit."""
