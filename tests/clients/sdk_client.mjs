// Usage: node sdk_client.mjs GENERATION URL DRAFT_JSON. Prints what the TypeScript SDK saw.
const [generation, url, draft] = process.argv.slice(2);
const { Client, StreamableHTTPClientTransport } = generation === "handshake"
	? {
		...await import("@modelcontextprotocol/sdk/client/index.js"),
		...await import("@modelcontextprotocol/sdk/client/streamableHttp.js"),
	}
	: await import("@modelcontextprotocol/client");

const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } });
const headers = { Authorization: `Bearer ${process.env.S3RM_MCP_TOKEN}` };
const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
await client.connect(transport);
const call = (name, args) => client.callTool({ name, arguments: args });

const { tools } = await client.listTools();
const { lesson_id } = (await call("create_lesson_draft", { draft: JSON.parse(draft) })).structuredContent;
const found = await call("search_lessons", { query: lesson_id });
const audit = await call("audit_lessons", { expectations: [{ lesson_id: "no_such_lesson" }] });
const refused = await call("get_lesson", { lesson_id: "no_such_lesson" });
console.log(JSON.stringify({
	version: transport.protocolVersion,
	tools: tools.length,
	title: found.structuredContent.items[0].title,
	ok: audit.structuredContent.items[0].ok,
	error: JSON.parse(refused.content[0].text).error.code,
}));
await client.close();
