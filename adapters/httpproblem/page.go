package httpproblem

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/redraft-go/redraft/internal/errorbody"
	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/text/quote"
)

const (
	// maxPageMessage is the room for a page's message, in bytes.
	maxPageMessage = 300
	maxOpenTags    = 256
)

var (
	unseenTags = errorbody.Set(`script style noscript template svg iframe object select textarea button canvas`)
	chromeTags = errorbody.Set(`nav footer aside menu`)
	voidTags   = errorbody.Set(`area base br col embed hr img input link meta source track wbr`)
	inlineTags = errorbody.Set(`a abbr b bdi cite code em font i kbd label mark q s samp small span strong sub sup time tt u var wbr`)

	chromeClass  = regexp.MustCompile(`(?i)\b(?:nav|navbar|navigation|menu|footer|sidebar|breadcrumbs?|cookies?|consent|traceback|stacktrace|requestinfo)\b`)
	messageClass = regexp.MustCompile(`(?i)error|alert|message|exception|maintenance|notice|detail`)
	digitRun     = regexp.MustCompile(`[0-9]+`)
	hiddenStyle  = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)
	failureWords = regexp.MustCompile(`(?i)error|exception|fail|unavailable|maintenance|denied|forbidden|blocked|banned|limit|exceed|` +
		`too (?:many|large)|\bnot\b|n't|cannot|unable|invalid|expired|time[d ]*out|try again|sorry|paused|\bdown\b|offline|missing|required|outage|upgrad`)
)

// place is what the open elements say about the text inside them.
type place struct {
	tag                                    string
	unseen, chrome, main, message, heading bool
}

// block is a paragraph, a heading or the like.
type block struct {
	text  string
	index int // among the blocks of the page
	place
	linked bool // all of its text is in links
	score  int
}

// pageMessage picks from a page's visible text what is most likely its message.
func pageMessage(page string) string {
	blocks := readBlocks(page)
	rank(blocks)
	slices.SortStableFunc(blocks, func(a, b block) int { return cmp.Compare(b.score, a.score) })
	chosen := make([]string, len(blocks)) // in the order of the page
	said, room := "", maxPageMessage
	for _, b := range blocks {
		if b.score < 0 && said != "" || room < 20 {
			break
		}
		worthClipping := b.score >= 2 || said == ""
		if strings.Contains(said, b.text) || len(b.text) > room && !worthClipping {
			continue
		}
		text := quote.Clip(b.text, room)
		chosen[b.index] = text
		said += text + "\n"
		room -= len(text) + len(`\n`)
	}
	return strings.Join(slices.DeleteFunc(chosen, func(text string) bool { return text == "" }), "\n")
}

func rank(blocks []block) {
	// Text that differs only in its numbers is a list, not a message.
	pattern := func(text string) string { return digitRun.ReplaceAllLiteralString(text, "") }
	repeats := map[string]int{}
	for _, b := range blocks {
		repeats[pattern(b.text)]++
	}
	afterHeading := 0 // the points for the next block, which fall with its distance
	for i := range blocks {
		b := &blocks[i]
		failure := failureWords.MatchString(b.text[:min(len(b.text), maxPageMessage)])
		b.score = afterHeading + points(failure, 3) + points(b.message, 2) + points(b.main, 1) + points(b.heading, 1) +
			points(b.tag == "h1", 2) + points(b.tag == "title", 1) -
			points(b.chrome, 8) - points(b.linked, 5) - points(repeats[pattern(b.text)] > 3, 5) - points(len(b.text) > 2*maxPageMessage, 2)
		afterHeading /= 2
		if b.heading && !b.chrome {
			afterHeading = max(afterHeading, points(b.tag == "h1", 2)+points(failure, 2))
		}
	}
}

func points(condition bool, n int) int {
	if condition {
		return n
	}
	return 0
}

// pageReader cuts a page into blocks. It uses the tokenizer alone, whose time
// is linear whatever the nesting.
type pageReader struct {
	open     []place
	text     strings.Builder
	unlinked bool
	blocks   []block
}

func readBlocks(page string) []block {
	r := pageReader{open: []place{{}}}
	for tokens := html.NewTokenizer(strings.NewReader(page)); ; {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			r.endBlock()
			return r.blocks
		case html.TextToken:
			r.addText(string(tokens.Text()))
		case html.StartTagToken, html.SelfClosingTagToken:
			r.start(tokens.Token(), kind == html.SelfClosingTagToken)
		case html.EndTagToken:
			r.end(tokens.Token().Data)
		default:
		}
	}
}

func (r *pageReader) here() place { return r.open[len(r.open)-1] }

func (r *pageReader) addText(text string) {
	if !r.here().unseen {
		r.text.WriteString(text)
		r.unlinked = r.unlinked || r.here().tag != "a" && strings.Trim(text, " \t\r\n|·•") != ""
	}
}

func (r *pageReader) start(token html.Token, closed bool) {
	tag := token.Data
	if (tag == "p" || tag == "li") && r.here().tag == tag { // their end tags are optional
		r.end(tag)
	}
	r.separate(tag)
	selfClosed := closed && tag != "script" && tag != "style" // those two run on to an end tag even so
	if selfClosed || voidTags[tag] {
		return
	}
	startsHiding := unseenTags[tag] && !r.here().unseen
	if len(r.open) >= maxOpenTags && !startsHiding {
		return
	}
	inside := r.here()
	inside.tag = tag
	inside.unseen = inside.unseen || unseenTags[tag]
	inside.chrome = inside.chrome || chromeTags[tag]
	inside.main = inside.main || tag == "main" || tag == "article"
	inside.heading = inside.heading || tag == "h1" || tag == "h2" || tag == "h3"
	for _, attr := range token.Attr {
		switch {
		case tag == "html" || tag == "body": // their classes describe the whole page
		case attr.Key == "hidden", attr.Key == "style" && hiddenStyle.MatchString(attr.Val),
			attr.Key == "class" && slices.Contains(strings.Fields(attr.Val), "hidden"):
			inside.unseen = true
		case attr.Key == "class" || attr.Key == "id" || attr.Key == "role":
			inside.chrome = inside.chrome || chromeClass.MatchString(attr.Val)
			inside.message = inside.message || messageClass.MatchString(attr.Val)
		}
	}
	r.open = append(r.open, inside)
}

func (r *pageReader) end(tag string) {
	r.separate(tag)
	for i := len(r.open) - 1; i > 0; i-- {
		if r.open[i].tag == tag {
			r.open = r.open[:i]
			return
		}
	}
}

// separate keeps a table's row in one block, so that a secret stays beside its label.
func (r *pageReader) separate(tag string) {
	switch {
	case tag == "td" || tag == "th" || tag == "dd":
		r.text.WriteByte(' ')
	case tag == "br":
		r.text.WriteByte('\n')
	case !inlineTags[tag] && tag != "dt":
		r.endBlock()
	}
}

func (r *pageReader) endBlock() {
	// Cleaning comes before any cut, and while a stack trace still has its lines.
	if raw := r.text.String(); strings.TrimSpace(raw) != "" {
		if text := strings.Join(strings.Fields(redact.Clean(strings.ReplaceAll(raw, "\u00a0", " "))), " "); text != "" {
			r.blocks = append(r.blocks, block{text: redact.Text(text), index: len(r.blocks), place: r.here(), linked: !r.unlinked})
		}
	}
	r.text.Reset()
	r.unlinked = false
}
