"""The registry of resources, in MCP's words."""

from mcp import MCPError, types
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from agent_core.errors import NotFound
from agent_core.resources.family import SCHEME, Family
from agent_core.resources.registry import MAX_URI_CHARS, Resources
from gateway.mcp.context import Context, caller_of

# Revisions before 2026-07-28 have a code of their own for it.
RESOURCE_NOT_FOUND = -32002
MAX_SUGGESTIONS = 100


class ResourceHandlers:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._templates = {_template(family): family for family in resources.families.values()}

    async def list(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListResourcesResult:
        page, cursor = await self._resources.page(_owner(context), params.cursor if params else None)
        resources = [
            types.Resource(
                uri=each.uri, name=each.title, description=each.description, mime_type=each.media_type
            )
            for each in page
        ]
        return types.ListResourcesResult(resources=resources, next_cursor=cursor)

    async def templates(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListResourceTemplatesResult:
        templates = [
            types.ResourceTemplate(
                uri_template=uri,
                name=family.name,
                description=family.description,
                mime_type=family.media_type,
            )
            for uri, family in self._templates.items()
        ]
        return types.ListResourceTemplatesResult(resource_templates=templates)

    async def read(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        try:
            text, media_type = await self._resources.read(_owner(context), params.uri)
        except NotFound as error:
            modern = context.protocol_version in MODERN_PROTOCOL_VERSIONS
            code = types.INVALID_PARAMS if modern else RESOURCE_NOT_FOUND
            raise MCPError(code, error.message, {"uri": params.uri[:MAX_URI_CHARS]}) from None
        contents = types.TextResourceContents(uri=params.uri, mime_type=media_type, text=text)
        return types.ReadResourceResult(contents=[contents])

    async def complete(self, context: Context, params: types.CompleteRequestParams) -> types.CompleteResult:
        """A prompt's argument is free text, so only a template's item has suggestions."""
        values = []
        family = self._templates.get(params.ref.uri) if params.ref.type == "ref/resource" else None
        if family and family.template.startswith(f"{{{params.argument.name}}}"):
            typed = params.argument.value.casefold()
            values = [
                item for item in await family.suggest(_owner(context)) if item.casefold().startswith(typed)
            ]
        return types.CompleteResult(completion=types.Completion(values=values[:MAX_SUGGESTIONS]))


def _template(family: Family) -> str:
    return f"{SCHEME}{family.name}/{family.template}"


def _owner(context: Context) -> str:
    return caller_of(context).principal.name
