// Calls every tool, and reads resources, over each transport. The SDK checks each answer against the protocol.
import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const { url, token, command, env } = JSON.parse(process.env.JOB);
const signedIn = { requestInit: { headers: { Authorization: `Bearer ${token}` } } };
const transports = {
  stdio: () => new StdioClientTransport({ command: command[0], args: [...command.slice(1), "mcp", "--tools", "all"], env }),
  http: () => new StreamableHTTPClientTransport(new URL("/mcp?tools=all", url), signedIn),
  sse: () => new SSEClientTransport(new URL("/sse?tools=all", url), signedIn),
};

async function useTools(call, name, receiver) {
  const path = `/${name}/Glaçure 釉`;
  await call("memory_write", { path, content: "# Ash\n\n[[Kiln]] 🔥\n", tags: ["clay"], metadata: { cone: 6 } });
  await call("memory_edit", { path, oldText: "Ash", newText: "Salt" });
  assert.equal((await call("memory_read", { path })).content, "# Salt\n\n[[Kiln]] 🔥\n");
  assert.equal((await call("memory_search", { query: "salt", folder: `/${name}` })).results[0].path, path);
  for (const tool of ["memory_links", "memory_history", "memory_delete", "memory_restore"]) await call(tool, { path });
  await call("memory_move", { path, to: `${path} 2` });
  await call("memory_write", { path, content: "A long line of ash.\n".repeat(5000) });
  assert.ok((await call("memory_read", { path })).nextLine);
  await call("memory_read", { path: "/absent" }, "NOT_FOUND");
  await call("memory_read", { pth: path }, "INVALID_ARGUMENT");
  await call("memory_sync", {}, "NOT_FOUND");

  const { id } = await call("memory_add", { text: `The ${name} kiln takes cone 6.` });
  await call("memory_recall", { query: "kiln" });
  await call("memory_context", { query: "kiln", tokenBudget: 500 });
  await call("memory_feedback", { ids: [id], helpful: true });
  await call("memory_update", { id, importance: 0.9 });
  for (const tool of ["memory_explain", "memory_forget"]) await call(tool, { id });

  const { sessionId } = await call("session_start");
  await call("session_add", { sessionId, content: "kiln" });
  for (const tool of ["session_get", "session_clear"]) await call(tool, { sessionId });
  await call("episode_capture", { task: `Mend the ${name} kiln` });
  await call("episode_recall", { query: "kiln" });
  assert.ok((await call("kg_query", { query: "SELECT * WHERE { ?s ?p ?o } LIMIT 5" })).rows.length);

  await call("skill_upload", { content: `---\nname: ${name}\ndescription: Glaze a pot\n---\nThinly.\n` });
  await call("skill_search", { query: "glaze" });
  for (const tool of ["skill_read", "skill_versions", "skill_deprecate", "skill_revoke"]) await call(tool, { name });

  const agent = { id: `potter-${name}` };
  const publicKey = generateKeyPairSync("ed25519").publicKey.export({ type: "spki", format: "pem" });
  await call("agent_upsert", agent);
  const { keyId } = await call("agent_add_key", { ...agent, publicKey });
  await call("agent_revoke_key", { ...agent, keyId });
  for (const tool of ["agent_get", "agent_disable"]) await call(tool, agent);

  const delivered = once(receiver, "request", { signal: AbortSignal.timeout(60_000) });
  const hook = await call("webhook_register", { url: `http://127.0.0.1:${receiver.address().port}/` });
  await call("memory_write", { path: `/${name}/Announced`, content: "ash" });
  assert.ok((await delivered)[0].headers["webhook-signature"]);
  await call("webhook_delete", { id: hook.id });

  const overviews = "memory_index memory_list memory_status episode_list skill_list agent_list webhook_list";
  for (const tool of `${overviews} journal_head journal_list journal_verify`.split(" ")) await call(tool);
}

const receiver = http.createServer((_, response) => response.writeHead(204).end()).listen(0, "127.0.0.1");
for (const [name, transport] of Object.entries(transports)) {
  const client = new Client({ name: `typescript-${name}`, version: "1" });
  const faults = [];
  client.onerror = (error) => faults.push(error);
  await client.connect(transport());
  try {
    await client.ping();
    assert.ok(client.getInstructions());
    const { tools } = await client.listTools();
    const uncalled = new Set(tools.map((tool) => tool.name));
    const call = async (tool, given, refusal) => {
      const { isError, content, structuredContent } = await client.callTool({ name: tool, arguments: given });
      assert.equal(structuredContent.error?.code, refusal, `${tool}: ${content[0].text}`);
      assert.equal(Boolean(isError), Boolean(refusal));
      assert.deepEqual(JSON.parse(content[0].text), structuredContent);
      uncalled.delete(tool);
      return structuredContent;
    };
    await useTools(call, name, receiver);
    assert.deepEqual([...uncalled], []);

    const { resources } = await client.listResources();
    for (const { uri } of resources) assert.equal((await client.readResource({ uri })).contents[0].uri, uri);
    assert.ok((await client.listResourceTemplates()).resourceTemplates.length);
    await assert.rejects(client.readResource({ uri: "vault://note/absent" }), /absent/);
    assert.deepEqual(faults, []);
    console.log(`${name}: ${tools.length} tools called, ${resources.length} resources read`);
  } finally {
    await client.close();
  }
}
receiver.close();
