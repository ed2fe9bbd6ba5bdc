package format

import (
	"cmp"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

type anthropicAssembler struct {
	progress
	body    merger
	blocks  []*streamedBlock
	blockAt map[int]*streamedBlock
}

type streamedBlock struct {
	merger
	input strings.Builder
}

func (anthropic) newAssembler() assembler {
	return &anthropicAssembler{blockAt: map[int]*streamedBlock{}}
}

func (a *anthropicAssembler) add(event *value) {
	switch textOf(event, "type") {
	case "message_start":
		a.body.replaceMembers(event.Get("message"))
		for i, block := range listOf(event.At("/message/content")) {
			a.start(i, block)
		}
	case "content_block_start":
		a.start(countAt(event, "/index"), event.Get("content_block"))
	case "content_block_delta":
		a.began = true
		index := countAt(event, "/index")
		if a.blockAt[index] == nil { // a lenient client would still show its text
			a.start(index, anthropic{}.names().textPart(""))
		}
		a.blockAt[index].add(event.Get("delta"))
	case "message_delta":
		a.body.replaceMembers(event.Get("delta"))
		a.body.replaceMembers(event, "type", "delta", "usage")
		a.body.at("usage").replaceMembers(event.Get("usage")) // each count is the total so far
		a.ended = a.ended || textOf(event.Get("delta"), "stop_reason") != ""
	case "message_stop":
		a.ended = true
	}
}

func (a *anthropicAssembler) start(index int, content *value) {
	block := &streamedBlock{}
	block.extend(content)
	a.blocks, a.blockAt[index] = append(a.blocks, block), block
}

func (b *streamedBlock) add(delta *value) {
	for _, part := range membersOf(delta) {
		switch part.Key {
		case "type":
		case "partial_json":
			b.input.WriteString(textOf(delta, part.Key))
		case "citation":
			b.at("citations").extend(array(part))
		default: // text, thinking and signature have the names that they have in the block
			b.at(part.Key).extend(part)
		}
	}
}

func (a *anthropicAssembler) finish() *value {
	blocks := make([]*value, len(a.blocks))
	for i, block := range a.blocks {
		blocks[i] = with(block.value())
		if text := block.input.String(); text != "" {
			// Input that is cut off or broken stays text, for the check of the call to judge.
			input, _ := parseCertain(text)
			blocks[i] = blocks[i].With("input", cmp.Or(input, jsontree.NewString(text)))
		}
	}
	return with(a.body.value(), member("content", array(blocks...)))
}

func (anthropic) events(body *value, _ *Request) []*value {
	var events []*value
	send := func(kind string, members ...*value) {
		events = append(events, with(object(textMember("type", kind)), members...))
	}
	null := jsontree.NewNull()
	usage := with(body.Get("usage"))
	opening := with(without(body, "stop_details"), member("content", array()), member("stop_reason", null), member("stop_sequence", null),
		member("usage", with(usage, member("output_tokens", number(0)))))
	send("message_start", member("message", opening))

	for i, block := range listOf(body.Get("content")) {
		index := member("index", number(i))
		start, deltas := splitBlock(block)
		send("content_block_start", index, member("content_block", start))
		for _, delta := range deltas {
			send("content_block_delta", index, member("delta", delta))
		}
		send("content_block_stop", index)
	}

	ending := object(body.Get("stop_reason"), member("stop_sequence", cmp.Or(body.Get("stop_sequence"), null)), body.Get("stop_details"), body.Get("container"))
	send("message_delta", member("delta", ending), member("usage", usage), body.Get("context_management"))
	send("message_stop")
	return events
}

// splitBlock returns a block as it starts, and the deltas that fill it.
func splitBlock(block *value) (start *value, deltas []*value) {
	start = block
	add := func(kind string, part *value) { deltas = append(deltas, object(textMember("type", kind), part)) }
	for _, citation := range listOf(block.Get("citations")) {
		start = with(start, member("citations", array()))
		add("citations_delta", member("citation", citation))
	}
	for _, key := range []string{"text", "thinking"} {
		for piece := range pieces(textOf(block, key)) {
			start = with(start, textMember(key, ""))
			add(key+"_delta", textMember(key, piece))
		}
	}
	if signature := block.Get("signature"); isString(signature) {
		start = with(start, textMember("signature", ""))
		add("signature_delta", signature) // whole, since some SDKs keep only the last
	}
	if input := block.Get("input"); input != nil {
		start = with(start, member("input", object()))
		for piece := range pieces(argumentsOf(input)) {
			add("input_json_delta", textMember("partial_json", piece))
		}
	}
	return start, deltas
}
