package markup

import "regexp"

// QuoteToken is what Gemma writes on either side of a string.
const QuoteToken = `<|"|>`

// A family is one pair of markers, or one marker. Its spellings are regular
// expressions, or else the names of XML-like tags.
type family struct {
	kind Kind
	// tags are matched in any letter case, with attributes, and with a vendor's
	// name on either side, as in <seed:think> and <think:opensource>.
	tags []string
	// open and end each start with two literal bytes. Reasoning or a call with no end
	// lasts until the final answer starts.
	open, end string
	// ordinary means that documents use the tags too, for their own content.
	ordinary bool
	// sharedEnd means that end has another meaning where open did not come first.
	sharedEnd bool
	// leading means that open is plain words, which count only as the reply's first.
	leading bool
}

// header is the rest of a message's header in OpenAI's harmony format, such as
// " <|constrain|>json<|message|>".
const header = `(?:[ \w.=-]{0,80}(?:<\|(?:channel|constrain)\|>[ \w.=-]{0,80}){0,2}<\|message\|>)`

// table holds every marker that is known. The first row that matches counts.
// The spellings are those of the models' chat formats.
var table = []family{
	// DeepSeek, Qwen, GLM, MiniMax, Seed, Hunyuan, LongCat, EXAONE, and what prompts ask for.
	{kind: Reasoning, tags: []string{"think", "thinking", "thought", "thoughts", "reasoning", "scratchpad", "inner_monologue", "longcat_think", "ifm|think"}},
	{kind: Reasoning, tags: []string{"reason", "reflection", "analysis"}, ordinary: true},
	{kind: Box, tags: []string{"answer", "final", "final_answer", "final-answer", "output", "result", "response", "json", "solution"}, ordinary: true},
	{kind: Call, tags: []string{
		"tool_call", "tool_calls", "toolcall", "tool_use", "tool_code", "function_call", "function_calls", "functioncall", "longcat_tool_call",
	}, ordinary: true},
	{kind: Call, open: `<function=[\w.-]{1,80}>`, end: `</function>`, ordinary: true},
	{kind: Call, open: `<invoke name="[\w.-]{1,80}">`, end: `</invoke>`, ordinary: true},

	// gpt-oss, and Muse, which names a recipient in place of a channel.
	{kind: Reasoning, open: `to=self<\|message\|>`, end: `<\|eom\|>`, sharedEnd: true},
	{kind: Final, open: `to=user<\|message\|>`},
	{kind: Call, open: `to=[\w.-]{1,80}` + header, end: `<\|(?:call|end|eom|eot)\|>`, sharedEnd: true},
	{kind: Final, open: `<\|channel\|>final` + header + `?`},
	{kind: Call, open: `<\|channel\|>\w+ to=`, end: `<\|(?:call|end)\|>`, sharedEnd: true},
	{kind: Reasoning, open: `<\|channel\|>analysis(?:<\|message\|>)?`, end: `<\|end\|>`, sharedEnd: true},
	{kind: Frame, open: `<\|channel\|>commentary` + header},
	{kind: Frame, open: `<\|(?:start|im_start|begin)\|>assistant`},
	// gpt-oss behind a server that drops the special tokens.
	{kind: Reasoning, open: `analysis(?P<text>[A-Z][a-z']* \pL)`, leading: true},
	{kind: Reasoning, open: `assistantanalysis`},
	{kind: Call, open: `assistantcommentary to=`},
	{kind: Call, open: `commentary to=`, leading: true},
	{kind: Final, open: `assistantfinal`},

	// Gemma and MedGemma.
	{kind: Reasoning, open: `<\|channel>(?:thought)?`, end: `<channel\|>`},
	{kind: Reasoning, open: `<unused94>`, end: `<unused95>`},
	{kind: Call, open: `<\|tool_call>`, end: `<tool_call\|>`},
	{kind: Call, open: `<start_function_call>`, end: `<end_function_call>`},
	{kind: Quote, open: regexp.QuoteMeta(QuoteToken)},
	{kind: Frame, open: `<end_of_(?:turn|sentence|utterance)>`},
	{kind: Frame, open: `<turn\|>`},
	{kind: Frame, open: `<eos>`},

	// Kimi.
	{kind: Reasoning, open: `◁think▷`, end: `◁/think▷`},
	{kind: Reasoning, open: `<\|open\|> ?think ?<\|sep\|>`, end: `<\|close\|> ?think ?<\|sep\|>`},
	{kind: Call, open: `<\|open\|> ?tools ?<\|sep\|>`, end: `<\|close\|> ?tools ?<\|sep\|>`},
	{kind: Final, open: `<\|open\|> ?response ?<\|sep\|>`},
	{kind: Frame, open: `<\|close\|> ?(?:response|message) ?<\|sep\|>`},
	{kind: Call, open: `<\|tool_calls_section_begin\|>`, end: `<\|tool_calls_section_end\|>`},
	{kind: Frame, open: `\[EO[ST]\]`},

	// Mistral.
	{kind: Reasoning, open: `\[THINK\]`, end: `\[/THINK\]`},
	{kind: Call, open: `\[TOOL_CALLS\]`},
	{kind: Frame, open: `</s>`, ordinary: true},

	// Cohere.
	{kind: Final, open: `<\|START_(?:RESPONSE|TEXT)\|>`},
	{kind: Call, open: `<\|START_ACTION\|>`, end: `<\|END_ACTION\|>`},

	// Apertus, Inkling, Apriel, Granite 3.2, Pangu, GLM's vision models and OpenThinker.
	{kind: Reasoning, open: `<\|inner_prefix\|>`, end: `<\|inner_suffix\|>`},
	{kind: Call, open: `<\|tools_prefix\|>`, end: `<\|tools_suffix\|>`},
	{kind: Reasoning, open: `<\|content_thinking\|>`, end: `<\|end_message\|>`, sharedEnd: true},
	{kind: Call, open: `<\|content_invoke_tool_\w+\|>`, end: `<\|end_message\|>`, sharedEnd: true},
	{kind: Final, open: `<\|content_text\|>`},
	{kind: Final, open: `\[BEGIN FINAL RESPONSE\]`},
	{kind: Frame, open: `\[END FINAL RESPONSE\]`},
	{kind: Reasoning, open: `Here(?: is|'s) my thought process:`, end: `Here(?: is|'s) my response:`, leading: true, sharedEnd: true},
	{kind: Reasoning, open: `\[unused16\]`, end: `\[unused17\]`},
	{kind: Box, open: `<\|begin_of_box\|>`, end: `<\|end_of_box\|>`},
	{kind: Box, open: `<\|begin_of_solution\|>`, end: `<\|end_of_solution\|>`},

	// Solar Open.
	{kind: Reasoning, open: `<\|think\|>`, end: `<\|end\|>`, sharedEnd: true},
	{kind: Final, open: `<\|content\|>`},

	// The calls of LM Studio, Llama, DeepSeek, and of Granite, Phi, LFM and Solar.
	{kind: Call, open: `\[TOOL_REQUEST\]`, end: `\[END_TOOL_REQUEST\]`},
	{kind: Call, open: `<\|python_(?:tag|start)\|>`},
	{kind: Call, open: `<｜tool▁calls?▁begin｜>`, end: `<｜tool▁calls▁end｜>`},
	{kind: Call, open: `<｜DSML｜ ?\w*calls>`, end: `</｜DSML｜ ?\w*calls>`},
	{kind: Call, open: `<\|tool_calls?(?:[_:](?:start|begin))?\|>`, end: `<\|(?:/tool_calls?|tool_calls?[_:]end)\|>`},

	// Reasoning in Cohere, OpenThinker, PLaMo and Solar, and in whatever is spelt like them.
	{
		kind: Reasoning,
		open: `<\|(?i:(?:\w+:)?(?:begin|start)_(?:of_)?` + thought + `(?::\w+)?|` + thought + `[_:](?:begin|start))\|>`,
		end:  `<\|(?i:(?:\w+:)?end_(?:of_)?` + thought + `(?::\w+)?|` + thought + `[_:]end)\|>`,
	},

	// The ends of a turn: <|im_end|>, <|eot_id|>, <|return|>, <｜end▁of▁sentence｜> and all their like.
	{kind: Frame, open: `<\|[A-Za-z][\w:]{1,40}\|>`},
	{kind: Frame, open: `<｜[\w▁:]{2,40}｜>`},
	{kind: Frame, open: `<seed:eos>`},
	{kind: Frame, open: `</longcat_s>`},
	{kind: Frame, open: `\[\|endofturn\|\]`},
	{kind: Frame, open: `\[e~\[`},
	{kind: Frame, open: `\[unused10\]`},
}

const thought = `(?:think|thinking|thought|reasoning)`
