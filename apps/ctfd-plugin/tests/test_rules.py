"""The rules that need no KIMO."""

import unittest
from dataclasses import replace
from typing import get_args

from kimo.core.access import Action, Challenge, Event, Player, check_access
from kimo.core.challenge_fields import NewChallengeOptions, fields_to_create, fields_to_update
from kimo.core.gateway import RefusalError
from kimo.core.settings import InvalidSettingError, parse_secret, parse_url

NOW = 1_000
ALICE = Player(id=2, name="alice", account_id=1)
WEB = Challenge("web")
ALL = set(get_args(Action))


def allowed(player=ALICE, challenge=WEB, **event):
    def is_allowed(action):
        try:
            check_access(action, player, challenge, Event(**event), NOW)
        except RefusalError:
            return False
        return True

    return set(filter(is_allowed, ALL))


class AccessTest(unittest.TestCase):
    def test_everything_is_allowed_while_the_event_runs(self):
        self.assertEqual(allowed(start=NOW, end=NOW + 1), ALL)

    def test_a_pause_leaves_reading_and_stopping(self):
        self.assertEqual(allowed(is_paused=True), {"read", "stop"})

    def test_a_closed_challenge_can_only_be_stopped(self):
        for case in (
            {"start": NOW + 1},
            {"end": NOW},
            {"shows_challenges_to_players": False},
            {"challenge": replace(WEB, is_visible=False)},
            {"challenge": replace(WEB, has_unsolved_prerequisite=True)},
            {"player": replace(ALICE, must_verify_email=True)},
        ):
            with self.subTest(case):
                self.assertEqual(allowed(**case), {"stop"})

    def test_nothing_is_allowed_to_the_banned_or_the_teamless(self):
        for change in ({"is_banned": True}, {"is_banned": True, "is_admin": True}, {"account_id": None}):
            with self.subTest(change):
                self.assertEqual(allowed(replace(ALICE, **change)), set())

    def test_an_admin_without_a_team_may_try_a_hidden_challenge_before_the_event(self):
        admin = replace(ALICE, is_admin=True, account_id=None)
        self.assertEqual(allowed(admin, replace(WEB, is_visible=False), start=NOW + 1), ALL)


class SettingsTest(unittest.TestCase):
    def test_a_url_is_read_as_people_copy_it(self):
        for suffix in ("", "/", "/api/v1", "/api/v1/", "/#token=abc", " \n"):
            with self.subTest(suffix):
                self.assertEqual(parse_url(f" https://ctf.example:8/kimo{suffix}", "It"), "https://ctf.example:8/kimo")

    def test_a_bad_url_or_secret_is_refused(self):
        for text in (
            "",
            "ctf.example",
            "ftp://x",
            "http://",
            "http://a:b@x",
            "http://x:port",
            "http://[",
            "http://a b",
        ):
            with self.subTest(text), self.assertRaisesRegex(InvalidSettingError, "^It must be a URL"):
                parse_url(text, "It")
        with self.assertRaises(InvalidSettingError):
            parse_secret("short" + " " * 20)


class ChallengeFieldsTest(unittest.TestCase):
    template = {"name": "web", "displayName": "x" * 99, "description": "", "category": None, "points": 500}

    def test_a_new_challenge_is_hidden_and_has_fixed_points(self):
        fields = fields_to_create(self.template, NewChallengeOptions())
        self.assertEqual(
            [fields[key] for key in ("state", "initial", "minimum", "name")], ["hidden", 500, 500, "x" * 80]
        )

    def test_the_minimum_is_never_above_the_points(self):
        self.assertEqual(fields_to_create(self.template, NewChallengeOptions(minimum=900))["minimum"], 500)
        self.assertEqual(fields_to_update(self.template, 1000, 900)["minimum"], 500)

    def test_an_update_keeps_what_the_template_does_not_say(self):
        self.assertEqual(fields_to_update({**self.template, "points": None}, 100, 50), {"name": "x" * 80})
        self.assertEqual(fields_to_update(self.template, 100, 50)["minimum"], 50)
        self.assertEqual(fields_to_update(self.template, 100, 100)["minimum"], 500)
