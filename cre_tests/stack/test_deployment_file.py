import json

import pytest

from pytest_airlock.errors import InputError
from pytest_airlock.stack.deployment import Deployment


@pytest.fixture
def file(tmp_path):
    return tmp_path / "sepolia.json"


def test_the_originals_file_is_written_back_as_it_was(original, file):
    Deployment.parse(original["deployment"]).write(file)

    written = json.loads(file.read_text())
    assert written == original["deployment"]
    assert list(written) == sorted(written)
    assert [path.name for path in file.parent.iterdir()] == [file.name]


def test_a_file_as_people_save_it_reads_like_a_clean_one(original, file):
    lowered = {key: value.lower() if isinstance(value, str) else value for key, value in original["deployment"].items()}
    text = json.dumps({**lowered, "fromALaterRelease": {"a": 1}}, indent=4).replace("\n", "\r\n")
    file.write_text(text, encoding="utf-8-sig")

    assert Deployment.read(file) == Deployment.parse(original["deployment"])


def test_four_keys_are_enough(original):
    least = {key: original["deployment"][key] for key in ("chainId", "startBlock", "airlockAdmin", "receiver")}

    assert Deployment.parse(least).proxy is None


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"receiver": None}, "lacks receiver"),
        ({"chainId": "1"}, "chainId must be a whole number"),
        ({"startBlock": True}, "startBlock must be a whole number"),
        ({"holders": "0x"}, "holders must be a list"),
        ({"holders": [1]}, "holders is not an address"),
        ({"owner": "0x" + "5e" * 32}, "owner is not an address"),
    ],
)
def test_a_wrong_value_is_named_and_never_shown(original, file, edit, message):
    file.write_text(json.dumps({**original["deployment"], **edit}))

    with pytest.raises(InputError, match=message) as refusal:
        Deployment.read(file)
    assert "5e5e" not in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "cannot be read"),
        (b"[]", "one JSON object"),
        (b"[" * 100_000, "cannot be read"),
        ("{}".encode("utf-16"), "UTF-8"),
        (b" " * 1_000_001, "larger than 1 MB"),
    ],
    ids=["empty", "list", "nested", "utf-16", "huge"],
)
@pytest.mark.usefixtures("high_recursion_limit")
def test_what_is_no_deployment_file_is_refused(file, content, message):
    file.write_bytes(content)

    with pytest.raises(InputError, match=message):
        Deployment.read(file)


def test_no_file_is_overwritten_unasked(original, file):
    deployment = Deployment.parse(original["deployment"])
    file.write_text("precious")

    with pytest.raises(InputError, match="already exists"):
        deployment.write(file)
    assert file.read_text() == "precious"

    deployment.write(file, overwrite=True)
    assert Deployment.read(file) == deployment
