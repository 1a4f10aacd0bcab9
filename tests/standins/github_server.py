"""GitHub's API for an issue's labels and comments, which refuses what GitHub refuses."""

import json
import re

from tests.standins.web_site import WebSite, reply

TOKEN = "github_pat_standin0123456789"
REPOSITORY = "octo-org/widgets"
ROUTE = re.compile(rf"/repos/{REPOSITORY}/issues/(\d+)/(labels|comments)")
MAX_COMMENT_CHARS, MAX_LABEL_CHARS = 65_536, 50


class GitHubServer(WebSite):
    def __init__(self):
        super().__init__()
        self.issues, self.refusals = {}, []

    def open_issue(self, title, body=None):
        """Returns the payload of its `issues` event."""
        number = len(self.issues) + 1
        self.issues[number] = {"labels": [], "comments": [], "locked": False}
        issue = {"number": number, "title": title, "body": body, "state": "open", "labels": []}
        return {"action": "opened", "issue": issue, "repository": {"full_name": REPOSITORY}}

    def answer_to(self, seen):
        if not seen.headers["User-Agent"]:
            return self._refuse(403, "A User-Agent header is required")
        if seen.headers["Authorization"] not in (f"Bearer {TOKEN}", f"token {TOKEN}"):
            return self._refuse(401, "Bad credentials")
        route = ROUTE.fullmatch(seen.path)
        if seen.method != "POST" or not route or int(route[1]) not in self.issues:
            return self._refuse(404, "Not Found")
        try:
            body = json.loads(seen.body)
        except ValueError:
            return self._refuse(400, "Problems parsing JSON")
        return (self._label if route[2] == "labels" else self._comment)(int(route[1]), body)

    def _label(self, number, body):
        names, labels = body.get("labels") if isinstance(body, dict) else body, self.issues[number]["labels"]
        if not (isinstance(names, list) and names and all(_is_text(it, MAX_LABEL_CHARS) for it in names)):
            return self._refuse(422, "Validation Failed")
        labels += [name for name in names if name not in labels]
        return reply(json.dumps([{"name": name} for name in labels]), "application/json")

    def _comment(self, number, body):
        issue = self.issues[number]
        if not (isinstance(body, dict) and _is_text(body.get("body"), MAX_COMMENT_CHARS)):
            return self._refuse(422, "Validation Failed")
        if issue["locked"]:
            return self._refuse(403, "Unable to create comment because issue is locked.")
        issue["comments"].append(body["body"])
        address = f"https://github.com/{REPOSITORY}/issues/{number}#issuecomment-{len(issue['comments'])}"
        return reply({"html_url": address, "body": body["body"]}, status=201)

    def _refuse(self, status, message):
        self.refusals.append(message)
        return reply({"message": message, "status": str(status)}, status=status)


def _is_text(value, most):
    return isinstance(value, str) and bool(value.strip()) and len(value) <= most
