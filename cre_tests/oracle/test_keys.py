import json

import pytest
from eth_account import Account

from pytest_airlock.errors import InputError
from pytest_airlock.oracle.keys import PASSWORD_VARIABLE, Key, KeyFolder

KEY = Key.generate("owner")
DIGITS = KEY.secret.hex()


@pytest.mark.parametrize("text", ["{}", "0x{}\n", "\ufeff0x{}\r\n", "  0X{upper} \n\n"])
def test_a_key_is_read_however_it_was_saved(tmp_path, text):
    (tmp_path / "owner.key").write_bytes(text.format(DIGITS, upper=DIGITS.upper()).encode())
    assert KeyFolder(tmp_path).load("owner") == KEY


@pytest.mark.parametrize("text", ["", "{short}", "{0}\n{0}", "KEY={0}", "0" * 64, "f" * 64, '{{"key": "{0}"'])
def test_a_bad_key_file_is_named_and_never_quoted(tmp_path, monkeypatch, text):
    monkeypatch.setenv(PASSWORD_VARIABLE, "any")
    (tmp_path / "owner.key").write_text(text.format(DIGITS, short=DIGITS[:-2]))
    with pytest.raises(InputError, match=r"owner\.key") as refused:
        KeyFolder(tmp_path).load("owner")
    assert DIGITS[:16] not in str(refused.value)


@pytest.mark.parametrize("name", ["owner.key", "owner.json"])
def test_a_keystore_needs_its_password(tmp_path, monkeypatch, name):
    (tmp_path / name).write_text(json.dumps(Account.encrypt(KEY.secret, "pass word", kdf="pbkdf2", iterations=2)))
    folder = KeyFolder(tmp_path)
    monkeypatch.delenv(PASSWORD_VARIABLE, raising=False)
    with pytest.raises(InputError, match=PASSWORD_VARIABLE):
        folder.load("owner")

    monkeypatch.setenv(PASSWORD_VARIABLE, "pass word")
    assert folder.load("owner") == KEY

    monkeypatch.setenv(PASSWORD_VARIABLE, "wrong")
    with pytest.raises(InputError, match="cannot be decrypted"):
        folder.load("owner")
    (tmp_path / "owner.password").write_bytes(b"pass word\r\n")
    assert folder.load("owner") == KEY


def test_generated_keys_are_private_ignored_by_git_and_never_replaced(tmp_path):
    folder = KeyFolder(tmp_path / "keys")
    folder.save(kept := Key.generate("signer-2"))
    nodes = folder.ensure_nodes()
    assert len({node.address for node in nodes}) == 4
    assert kept in nodes
    assert folder.ensure_nodes() == nodes
    assert {file.stat().st_mode & 0o777 for file in folder.path.glob("*.key")} == {0o600}
    assert (folder.path / ".gitignore").read_text() == "*\n"


def test_a_key_given_in_place_of_its_name_is_not_echoed(tmp_path):
    with pytest.raises(InputError, match="in a file") as refused:
        KeyFolder(tmp_path).load("0x" + DIGITS)
    assert DIGITS not in str(refused.value)


def test_a_key_does_not_show_in_its_repr():
    assert repr(KEY) == "Key(name='owner')"
