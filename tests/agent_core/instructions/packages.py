"""Makes packages, and installs them as the command does, without a process's start-up for each test."""

import asyncio

from agent_core.instructions.shelf import Shelf
from agent_core.instructions.sources import read_source
from agent_core.store.store import Store


def write(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def skill_md(name, description="Does a thing.", body="Do the thing.", more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n\n{body}\n"


def names_in(source, **options):
    return [package.name for package in read_source(str(source), **options).packages]


def with_shelf(redis, work):
    async def run():
        store = Store(redis.url)
        try:
            return await work(Shelf(store))
        finally:
            await store.close()

    return asyncio.run(run())


def install(redis, folder):
    source = read_source(str(folder))
    return with_shelf(redis, lambda shelf: shelf.install(source.packages, source.shown, source.commit))
