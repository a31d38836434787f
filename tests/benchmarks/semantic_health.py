"""Watches an adapter's semantic index."""

import asyncio


async def health(http, server):
    async with http.get(server.mcp_url.removesuffix("/mcp") + "/healthz") as response:
        return await response.json()


async def semantic_ready(http, server, lessons):
    while True:
        report = await health(http, server)
        status = report["semantic"]["status"]
        assert status != "unavailable", "The embedding provider does not answer"
        if status == "ready" and report["lessons"] == lessons:
            return report["semantic"]
        await asyncio.sleep(0.25)
