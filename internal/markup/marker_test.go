package markup_test

import (
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/markup"
	"github.com/redraft-go/redraft/internal/testing/expect"
)

// formats has a reply in each model's format, with THOUGHT for its reasoning and ANSWER for its answer.
var formats = []string{
	"<think>\nTHOUGHT\n</think>\n\nANSWER<|im_end|>",
	"<think>\n<think>THOUGHT</think>ANSWER<｜end▁of▁sentence｜>",
	"<Thinking>THOUGHT</Thinking> ANSWER",
	"<seed:think>THOUGHT</seed:think>ANSWER<seed:eos>",
	"<think:opensource>THOUGHT</think:opensource>ANSWER<｜hy_eos:opensource｜>",
	"[THINK]THOUGHT[/THINK]ANSWER</s>",
	"◁think▷THOUGHT◁/think▷ANSWER[EOS]",
	"<|channel>thought\nTHOUGHT\n<channel|>ANSWER<turn|>",
	"<|channel|>analysis<|message|>THOUGHT<|end|><|start|>assistant<|channel|>final<|message|>ANSWER<|return|>",
	"<|channel|>analysis<|message|>THOUGHT<|channel|>final <|constrain|>json<|message|>ANSWER",
	"analysisWe think THOUGHT.assistantfinalANSWER",
	" to=self<|message|>THOUGHT<|eom|><|start|>assistant to=user<|message|>ANSWER<|eot|>",
	"<|open|>think<|sep|>THOUGHT<|close|>think<|sep|><|open|>response<|sep|>ANSWER<|close|>response<|sep|><|close|>message<|sep|>",
	"<|START_THINKING|>THOUGHT<|END_THINKING|><|START_RESPONSE|>ANSWER<|END_RESPONSE|>",
	"<|begin_of_thought|>THOUGHT<|end_of_thought|><|begin_of_solution|>ANSWER<|end_of_solution|>",
	"<|inner_prefix|>THOUGHT<|inner_suffix|>ANSWER<|assistant_end|>",
	"<|think:start|>THOUGHT<|think:end|>ANSWER<|im:end|>",
	"<|plamo:begin_think:plamo|>THOUGHT<|plamo:end_think:plamo|>ANSWER<|plamo:tag|>",
	"<|content_thinking|>THOUGHT<|end_message|><|message_model|><|content_text|>ANSWER<|end_message|>",
	"<think>THOUGHT</think><|begin_of_box|>ANSWER<|end_of_box|>",
}

// unopened are the formats whose reasoning is known only once it has ended.
var unopened = []string{
	"THOUGHT\n</think>\n\nANSWER",
	"THOUGHT. </think> ANSWER",
	"THOUGHT<channel|>ANSWER",
	"THOUGHT\n[BEGIN FINAL RESPONSE]\nANSWER\n[END FINAL RESPONSE]<|end|>",
	"Here is my thought process: THOUGHT Here is my response: ANSWER",
	"<analysis>THOUGHT</analysis>\nANSWER",
	"ANSWER\n<think>THOUGHT</think>",
	"ANSWER\n<think>\n",
}

func TestTheAnswerIsFoundInEveryFormat(t *testing.T) {
	for _, reply := range append(unopened, formats...) {
		expect.Equal(t, reply, markup.Answer(reply), "ANSWER")
	}
}

func TestReasoningAloneIsNoAnswer(t *testing.T) {
	for _, reply := range []string{
		"<think>It is 4", "<think>It is 4</think>\n", "Four.\n<think>Or rather", "analysisWe need the note.",
		`<|channel|>commentary to=functions.add <|constrain|>json<|message|>{"a": 1}<|call|>`,
	} {
		expect.Equal(t, reply, markup.Answer(reply), "")
	}
}

func TestTextAboutMarkersIsKept(t *testing.T) {
	for _, reply := range []string{
		" Plain text.\n", "Hide <think>scratch work</think> from readers.", "It ends with </think>, then answers.",
		"Cut at `</think>`.", `text.split("</think>")[-1]`, "Like so:\n```\n<think>\nhm\n</think>\nHi<|im_end|>\n```",
		`{"text": "a</think>"}`, `Here: {"text": "a</think>b"}`, "<analysis>Sound.</analysis>\n<risk>Low.</risk>",
		"Now 5, was <s>9</s>", "<answer>4</answer>", "Here is my thought process: add them. So 4.", "analysisResult = run()",
	} {
		expect.Equal(t, "the answer", markup.Answer(reply), reply)
	}
}

func TestAGrowingReplyNeverShowsItsReasoning(t *testing.T) {
	for _, reply := range formats {
		for size := range len(reply) {
			start, ok := markup.AnswerStart(reply[:size])
			if ok && strings.Contains(reply[start:size], "THOUGHT") {
				t.Errorf("%q shows %q", reply[:size], reply[start:size])
			}
		}
		start, ok := markup.AnswerStart(reply)
		expect.Equal(t, reply, ok && strings.HasPrefix(strings.TrimSpace(reply[start:]), "ANSWER"), true)
	}
}
