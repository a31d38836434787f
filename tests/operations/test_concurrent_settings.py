"""Commands that change one installation's settings at the same time lose nothing."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from s3rm.admin.commands import rotate, token
from s3rm.admin.instance import credentials, lab
from s3rm.admin.instance.installation import Installation
from s3rm.admin.system.private_files import read_env, write_private
from s3rm.web.settings import TOKEN_HASHES_FILE

RACERS = 8


@pytest.fixture
def installation(tmp_path):
    return Installation.at(tmp_path, {})


def at_once(actions):
    with ThreadPoolExecutor(len(actions)) as pool:
        for future in [pool.submit(action) for action in actions]:
            future.result()


def test_rotations_keep_every_key(installation):
    lab.initialise(installation)
    before = read_env(installation.env_file)
    secrets = ["hmac-key"] * RACERS + ["bot-password", "admin-password", "proxy-secret"]

    at_once([lambda name=name: rotate.command.callback(installation, name) for name in secrets])

    keys, after = credentials.hmac_keys(installation.settings), read_env(installation.env_file)
    assert len(set(keys)) == RACERS + 1
    assert keys[0] == before[credentials.HMAC_KEY]
    for name in (credentials.BOT_PASSWORD, credentials.ADMIN_PASSWORD, credentials.PROXY_SECRET):
        assert after[name] != before[name]


def test_token_rotations_agree_on_the_last_token(installation):
    lab.initialise(installation)
    installation.make_folders()
    write_private(installation.connection_file, "{}")

    at_once([lambda: token.rotate.callback(installation)] * RACERS)

    chain = (installation.data_dir / "state" / TOKEN_HASHES_FILE).read_text().split()
    announced = json.loads(installation.connection_file.read_text())["token"]
    assert len(chain) == RACERS + 1
    assert chain[-1] == credentials.token_hash(announced)
    assert chain[-1] == installation.settings.text(credentials.TOKEN_HASH)


def test_first_starts_agree_on_the_secrets(installation):
    seen = []

    def initialise():
        lab.initialise(installation)
        seen.append(read_env(installation.env_file))

    at_once([initialise] * RACERS)

    handed_over = read_env(lab.handover_file(installation))[credentials.TOKEN]
    assert seen == [seen[0]] * RACERS
    assert seen[0][credentials.TOKEN_HASH] == credentials.token_hash(handed_over)


def test_separate_settings_are_all_stored(installation):
    at_once([lambda n=n: installation.store({f"A{n}": "1"}) for n in range(RACERS)])
    assert len(read_env(installation.env_file)) == RACERS
