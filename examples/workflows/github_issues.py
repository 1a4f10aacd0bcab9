"""The skills of triage.yaml. GITHUB_TOKEN must be allowed to write to the repository's issues."""

import os
from typing import Annotated, Any

import aiohttp
from pydantic import Field

from agent_core import SkillError, skill

Repository = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+/\.?[A-Za-z0-9_-][A-Za-z0-9_.-]*$")]


@skill(effect="external")
async def github_label(repository: Repository, number: int, label: str) -> None:
    """Add a label to a GitHub issue."""
    await _post(f"{repository}/issues/{number}/labels", {"labels": [label]})


@skill(effect="external")
async def github_comment(repository: Repository, number: int, text: str) -> str:
    """Comment on a GitHub issue, and get the comment's address."""
    return str((await _post(f"{repository}/issues/{number}/comments", {"body": text}))["html_url"])


async def _post(path: str, body: object) -> Any:
    if not (token := os.environ.get("GITHUB_TOKEN")):
        raise SkillError("GITHUB_TOKEN is not set.")
    url = f"{os.environ.get('GITHUB_API_URL', 'https://api.github.com')}/repos/{path}"
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/vnd.github+json"}
    async with aiohttp.request("POST", url, json=body, headers=headers) as response:
        if not response.ok:
            raise SkillError(f"GitHub answered {response.status} {response.reason}.")
        return await response.json()
