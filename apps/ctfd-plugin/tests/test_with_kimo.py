"""The rules against a real KIMO, which apps/e2e/src/platforms/ctfd-plugin.int.spec.ts starts with its templates."""

import base64
import json
import os
import subprocess
import threading
import time
import unittest
from dataclasses import replace
from datetime import datetime, timezone
from http.server import HTTPServer, SimpleHTTPRequestHandler

from kimo.core.access import Challenge, Event, Player, claims_of
from kimo.core.bans import list_banned_instances
from kimo.core.challenge_fields import NewChallengeOptions, fields_to_create
from kimo.core.flags import check_can_verify, list_shared_flags, verify_flag
from kimo.core.gateway import ADMIN_CLAIMS, Gateway, RefusalError, UnavailableError
from kimo.core.instances import QuotaExceededError, QuotaHolder, act, is_live, list_live, stop_all
from kimo.core.settings import Settings

SETTINGS = Settings(os.environ["KIMO_URL"], os.environ["KIMO_JWT_SECRET"])


def player(team, number=0):
    return Player(id=team * 10 + number, name=f"player {number}", account_id=team, account_name=f"Team <{team}> 王")


def do(action, who, template, settings=SETTINGS, **event):
    return act(action, who, Challenge(template), Event(**event), settings)


def until(probe):
    deadline = time.monotonic() + 60
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise AssertionError("The condition never held.")
        time.sleep(0.1)
    return value


def running(who, template):
    return until(lambda: (each := do("read", who, template)) and each["phase"] == "Running" and each)


def flag_of(instance):
    selector = f"--selector=kimo.io/instance={instance['name']}"
    secrets = json.loads(subprocess.check_output(["kubectl", "--namespace=kimo", "get", "secrets", selector, "-ojson"]))
    return base64.b64decode(secrets["items"][0]["data"]["flag"]).decode()


class InstanceTest(unittest.TestCase):
    def test_a_team_starts_shares_extends_resets_and_stops_its_instance_with_no_proof_of_work(self):
        ann, ben = player(1), player(1, 1)
        self.assertIsNone(do("read", ann, "web"))
        started = do("start", ann, "web")
        self.assertEqual((started["team"], started["teamName"]), ("1", "Team <1> 王"))
        seen = running(ben, "web")
        self.assertEqual(seen["name"], started["name"])
        self.assertIsNone(do("read", player(2), "web"))
        self.assertGreater(do("extend", ben, "web")["expiresAt"], seen["expiresAt"])
        self.assertEqual(do("reset", ben, "web")["name"], started["name"])
        do("stop", ben, "web")
        until(lambda: do("read", ann, "web") is None)
        with self.assertRaisesRegex(RefusalError, "has ended"):
            do("extend", ann, "web")

    def test_a_start_answers_at_once_with_a_place_in_the_queue(self):
        do("start", player(3), "scarce")
        running(player(3), "scarce")
        self.assertEqual(do("start", player(4), "scarce")["phase"], "Pending")
        self.assertEqual(until(lambda: do("read", player(4), "scarce")["queuePosition"]), 1)

    def test_an_instance_ends_with_the_event(self):
        end = int(time.time()) + 300
        do("start", player(5), "web", end=end)
        expected = datetime.fromtimestamp(end, timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        self.assertEqual(running(player(5), "web")["expiresAt"], expected)
        with self.assertRaisesRegex(RefusalError, "scoring platform ends it"):
            do("extend", player(5), "web", end=end)

    def test_a_refusal_gives_kimos_own_reason(self):
        with self.assertRaisesRegex(RefusalError, "paused this challenge"):
            do("start", player(6), "paused")

    def test_a_full_quota_names_what_can_be_stopped_and_by_whom(self):
        ann, ben = player(7), player(7, 1)
        do("start", ben, "web")
        do("start", ben, "each")
        with self.assertRaises(QuotaExceededError) as caught:
            do("start", ann, "each")
        self.assertCountEqual(caught.exception.holders, [QuotaHolder("web", None), QuotaHolder("each", "player 1")])

    def test_a_players_token_reaches_no_other_challenge(self):
        gateway = Gateway(SETTINGS, claims_of(player(8), Challenge("web"), Event()))
        for path, body in (("/instances", {"template": "each"}), ("/admin/flags/lookup", {"flag": "flag{web}"})):
            with self.subTest(path), self.assertRaises(RefusalError) as caught:
                gateway.request("POST", path, body)
            self.assertIn(caught.exception.code, ("not_found", "forbidden"))

    def test_an_admin_tries_a_closed_template_as_a_preview(self):
        admin = Player(id=1, name="root", account_id=None, is_admin=True)
        with self.assertRaisesRegex(RefusalError, "not open"):
            do("start", player(9), "closed")
        self.assertTrue(do("start", admin, "closed")["preview"])
        flag = flag_of(running(admin, "closed"))
        self.assertEqual(until(lambda: verify_flag(SETTINGS, "closed", admin.team, flag) == "correct"), True)

    def test_a_ban_ends_an_accounts_instances_and_only_a_members_own(self):
        for who in (player(11), player(12)):
            do("start", who, "web")
            do("start", who, "each")
        banned = list_banned_instances(SETTINGS, {11}, {player(12).id})
        self.assertCountEqual(
            [(each["team"], each["template"]) for each in banned], [("11", "web"), ("11", "each"), ("12", "each")]
        )
        stop_all(SETTINGS, banned + banned)
        until(lambda: not list_live(SETTINGS, team="11"))
        self.assertTrue(is_live(do("read", player(12), "web")))

    def test_a_template_becomes_a_challenge(self):
        [template] = [
            each for each in Gateway(SETTINGS, ADMIN_CLAIMS).list_items("/admin/templates") if each["name"] == "web"
        ]
        fields = fields_to_create(template, NewChallengeOptions(minimum=50))
        self.assertEqual(
            [fields[key] for key in ("name", "category", "initial", "minimum")], ["Web shop", "web", 300, 50]
        )


class FlagTest(unittest.TestCase):
    def test_a_flag_stays_its_teams_after_the_instance_and_is_reported_from_another(self):
        do("start", player(20), "web")
        flag = flag_of(running(player(20), "web"))
        do("stop", player(20), "web")
        until(lambda: do("read", player(20), "web") is None)
        self.assertEqual(verify_flag(SETTINGS, "web", "20", f" {flag}\n"), "correct")
        self.assertEqual(verify_flag(SETTINGS, "web", "21", flag), "shared")
        [shared] = list_shared_flags(SETTINGS)
        self.assertEqual((shared["submittedBy"]["team"], shared["issuedTo"]["team"]), ("21", "20"))
        self.assertLess(shared["issuedAt"], shared["time"])

    def test_any_other_text_is_incorrect(self):
        for text in ("", "flag{web}", "\ud800", "\0" * 16_000, "x" * 100_000):
            with self.subTest(text[:9]):
                self.assertEqual(verify_flag(SETTINGS, "web", "22", text), "incorrect")

    def test_there_is_no_verdict_without_kimo(self):
        class Quiet(SimpleHTTPRequestHandler):
            def log_message(self, *_):
                pass

        with HTTPServer(("127.0.0.1", 0), Quiet) as other_service:
            threading.Thread(target=other_service.serve_forever, daemon=True).start()
            other = replace(SETTINGS, url=f"http://127.0.0.1:{other_service.server_port}")
            self.assert_no_verdict(other, "not as KIMO's gateway does")
            other_service.shutdown()
        self.assert_no_verdict(other, "Cannot reach")
        self.assert_no_verdict(replace(SETTINGS, secret="another secret entirely"), "must be KIMO_JWT_SECRET")
        self.assert_no_verdict(Settings(), "no URL")
        with self.assertRaises(UnavailableError):
            verify_flag(SETTINGS, "deleted", "22", "flag{x}")
        check_can_verify(SETTINGS)

    def assert_no_verdict(self, settings, cause):
        for call in (lambda: verify_flag(settings, "web", "22", "flag{x}"), lambda: check_can_verify(settings)):
            with self.assertRaises(UnavailableError) as caught:
                call()
            self.assertIn(cause, caught.exception.cause)
            self.assertNotIn("127.0.0.1", str(caught.exception))
