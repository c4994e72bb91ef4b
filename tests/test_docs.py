import re
import tomllib

import msgspec
import pytest

from condorlake.config import Settings
from tests.helpers import ROOT, rows
from tests.reference_pages import PAGES

DOCS = ROOT / "docs"
RECIPES = re.findall(r"(?ms)^### ([^\n]*)\n.*?^```sql\n(.*?)^```", (DOCS / "cookbook.md").read_text())
# The sample is one healthy night of a pool without groups, so it rightly has no answer to these.
NO_ROWS = (
    "Do the sources disagree?",
    "Is anything missing?",
    "Did each group get its quota when it asked for it?",
    "What did the latest incident cost, and whom?",
)


@pytest.mark.parametrize("page", PAGES)
def test_generated_pages_are_current(page):
    assert (DOCS / page).read_text() == PAGES[page](), "run `make docs`"


@pytest.mark.parametrize(("question", "query"), RECIPES, ids=[question for question, _ in RECIPES])
def test_the_cookbook_on_the_sample(sample_data, question, query):
    assert bool(rows(sample_data, query)) != (question in NO_ROWS)


def test_no_recipe_goes_untested():
    assert len(RECIPES) == (DOCS / "cookbook.md").read_text().count("```sql") >= 20


def test_the_settings_page_is_valid_and_names_every_setting():
    example = tomllib.loads(re.search(r"(?s)```toml\n(.*?)```", (DOCS / "settings.md").read_text())[1])

    def check(section, written):
        for field in (field for field in msgspec.structs.fields(section) if field.name != "file"):
            value, own = getattr(section, field.name), written[field.encode_name]
            if isinstance(value, msgspec.Struct):
                check(value, own)

    settings = msgspec.convert(example, Settings)
    check(settings, example)
    check(settings.sources[0], example["source"][0])
    assert (settings.alerts, settings.attributes.site) == (Settings().alerts, Settings().attributes.site)


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in (ROOT / "README.md", *DOCS.glob("*.md")):
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page, target)
    assert set(re.findall(r"\(docs/(\w[\w-]*\.md)", (ROOT / "README.md").read_text())) == {
        page.name for page in DOCS.glob("*.md")
    }
