// Makes one request with OpenAI's SDK for Node, as sdks.py describes it, and prints what came of it.
const { OpenAI } = require("openai");

async function ask({ url, model, stream, tools, question, schema, more }) {
  const chat = new OpenAI({ baseURL: url + "/v1", apiKey: "none", maxRetries: 0 }).chat.completions;
  const request = { model, messages: [{ role: "user", content: question }], ...more };
  if (tools) {
    request.tools = [{ type: "function", function: { name: "file", parameters: schema } }];
  } else {
    request.response_format = { type: "json_schema", json_schema: { name: "invoice", schema } };
  }
  const completion = await (stream ? chat.stream(request).finalChatCompletion() : chat.create(request));
  const { message } = completion.choices[0];
  return JSON.parse(tools ? message.tool_calls[0].function.arguments : message.content);
}

ask(JSON.parse(process.argv[2])).then(
  (value) => console.log(JSON.stringify({ value })),
  (error) => console.log(JSON.stringify({ status: error.status, message: error.message })),
);
