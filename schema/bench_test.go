package schema_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/schema"
)

type order struct {
	Number   string      `json:"number" jsonschema:"pattern=^INV-[0-9]+$"`
	Status   string      `json:"status" jsonschema:"enum=draft,enum=sent,enum=paid"`
	Issued   time.Time   `json:"issued"`
	Customer string      `json:"customer" jsonschema:"format=email"`
	Lines    []orderLine `json:"lines" jsonschema:"minItems=1"`
}

type orderLine struct {
	SKU         string   `json:"sku" jsonschema:"pattern=^[A-Z]{3}-[0-9]+$"`
	Description string   `json:"description" jsonschema:"minLength=1,maxLength=200"`
	Qty         int      `json:"qty" jsonschema:"minimum=1,maximum=1000"`
	Price       float64  `json:"price" jsonschema:"minimum=0"`
	Unit        string   `json:"unit" jsonschema:"enum=each,enum=box,enum=kg"`
	Tags        []string `json:"tags"`
}

// orderText is an indented order of about so many bytes.
func orderText(size int) string {
	const lineBytes = 235
	o := order{Number: "INV-7", Status: "sent", Issued: time.Unix(1.7e9, 0).UTC(), Customer: "ana@example.com"}
	for i := range max(1, (size-150)/lineBytes) {
		o.Lines = append(o.Lines, orderLine{
			fmt.Sprint("BLT-", 1000+i), "Hex bolt, zinc plated, with washer and nut", 1 + i%40, float64(100+i%900) / 4, "box", []string{"steel", "m8"},
		})
	}
	text, _ := json.MarshalIndent(o, "", "  ")
	return string(text)
}

type fixedReply string

func (r fixedReply) GenerateContent(context.Context, []llms.MessageContent, ...llms.CallOption) (*llms.ContentResponse, error) {
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{{Content: string(r)}}}, nil
}

func (r fixedReply) Call(context.Context, string, ...llms.CallOption) (string, error) {
	return string(r), nil
}

func handRolled(ctx context.Context, llm llms.Model, s *jsonschema.Schema) (o order, err error) {
	reply, err := llms.GenerateFromSinglePrompt(ctx, llm, "Extract the order.")
	if err != nil {
		return o, err
	}
	var plain any
	d := json.NewDecoder(strings.NewReader(reply))
	d.UseNumber()
	if err := d.Decode(&plain); err != nil {
		return o, err
	}
	if err := s.Validate(plain); err != nil {
		return o, err
	}
	err = json.Unmarshal([]byte(reply), &o)
	return o, err
}

// BenchmarkGenerate times both ways in turns, so that a busy machine slows both
// alike, and reports medians.
func BenchmarkGenerate(b *testing.B) {
	document, _ := schema.MustFor[order]().MarshalJSON()
	bare := jsonschema.MustCompileString("mem:///order.json", string(document))
	for _, kilobytes := range []int{1, 10, 100, 1000} {
		reply := fixedReply(orderText(1000 * kilobytes))
		var llm llms.Model = reply
		// A turn is long enough to hold its share of garbage collections.
		calls := max(1, 1000/kilobytes)
		perByte := func(call func() (order, error)) float64 {
			start := time.Now()
			for range calls {
				if o, err := call(); err != nil || len(o.Lines) == 0 {
					b.Fatal(err)
				}
			}
			return float64(time.Since(start)) / float64(calls*len(reply))
		}
		b.Run(fmt.Sprint(kilobytes, "KB"), func(b *testing.B) {
			var ours, theirs, ratios []float64
			for i := 0; b.Loop(); i++ {
				ours = append(ours, perByte(func() (order, error) { return middleware.Generate[order](b.Context(), llm, "Extract the order.") }))
				theirs = append(theirs, perByte(func() (order, error) { return handRolled(b.Context(), llm, bare) }))
				ratios = append(ratios, ours[i]/theirs[i])
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(ours), "generate-ns/B")
			b.ReportMetric(median(theirs), "handrolled-ns/B")
			b.ReportMetric(median(ratios), "ratio")
		})
	}
}

func median(samples []float64) float64 {
	slices.Sort(samples)
	return samples[len(samples)/2]
}
