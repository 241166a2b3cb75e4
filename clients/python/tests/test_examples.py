import re
import sys
from types import SimpleNamespace

import pytest
from conftest import ROOT
from scripted import ScriptedChat, scripted_anthropic

from memdesk import Memdesk

PAGES = [ROOT / "docs" / "python.md", ROOT / "clients" / "python" / "README.md"]
EXAMPLES = [
    code for page in PAGES for code in re.findall(r"```python\n(.+?)```", page.read_text("utf8"), re.DOTALL)
]
PRINTS = [
    "A person has to approve that first.\nStaging runs Postgres 16.",
    "Upgrade staging",
    "The migration is done.",
    "Allergic to walnuts",
    "File created successfully at: /memories/style.md",
    "Deploy only with a green build.",
]


@pytest.fixture(scope="module", autouse=True)
def _pin(runtime):
    Memdesk(**runtime).remember(PRINTS[-1], kind="constraint")


@pytest.mark.parametrize(("code", "printed"), list(zip(EXAMPLES, PRINTS, strict=True)), ids=PRINTS)
def test_the_manuals_example_runs(code, printed, runtime, monkeypatch, capsys):
    monkeypatch.setenv("MEMDESK_URL", runtime["url"])
    monkeypatch.setenv("MEMDESK_TOKEN", Memdesk(**runtime).create_agent("example")["token"])
    monkeypatch.setitem(sys.modules, "my_app", SimpleNamespace(model=ScriptedChat()))
    with scripted_anthropic(
        {"command": "create", "path": "/memories/style.md", "file_text": "Prefers tabs"}
    ) as url:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "scripted")
        exec(code, {})
    assert printed in capsys.readouterr().out
