package results

import (
	"fmt"
	"html"
	"strings"
)

// Chart draws, as SVG, each strategy's answers beside its tokens per correct answer.
func Chart(title string, series []Series) string {
	const (
		width, top, step      = 780, 78, 30
		answersX, answersWide = 140.0, 370.0
		costX, costWide       = 550.0, 170.0
		blue, sand, red, grey = "#1f6fb2", "#d9d4c5", "#e8925a", "#6b7280"
	)
	var b strings.Builder
	box := func(x float64, y int, wide float64, high int, fill string) {
		fmt.Fprintf(&b, `<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"/>`+"\n", x, y, wide, high, fill)
	}
	label := func(x float64, y int, anchor, fill, text string) {
		fmt.Fprintf(&b, `<text x="%.1f" y="%d" text-anchor="%s" fill="%s">%s</text>`+"\n", x, y, anchor, fill, html.EscapeString(text))
	}
	height := top + step*len(series) + 8
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" role="img" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="13">`+"\n", width, height)
	fmt.Fprintf(&b, "<title>%s</title>\n", html.EscapeString(title))
	box(0, 0, width, height, "#fff")
	label(16, 28, "start", "#111", title)

	kinds := []struct {
		name, fill, ink string
		x               float64
	}{{"correct", blue, "#fff", 0}, {"wrong, yet accepted", sand, "#111", 90}, {"rejected", red, "#111", 255}}
	for _, kind := range kinds {
		box(answersX+kind.x, top-25, 12, 12, kind.fill)
		label(answersX+kind.x+17, top-14, "start", "#111", kind.name)
	}
	label(costX, top-14, "start", "#111", "tokens per correct answer")

	dearest := 0.0
	for _, s := range series {
		if r := s.Sum(); r.Correct > 0 {
			dearest = max(dearest, r.tokensPerCorrect())
		}
	}
	for i, s := range series {
		r, x, y := s.Sum(), answersX, top+i*step
		label(x-10, y+16, "end", "#111", r.Strategy)
		for k, n := range []int{r.Correct, r.Wrong, r.Tasks - r.Correct - r.Wrong} {
			wide := answersWide * float64(n) / float64(r.Tasks)
			box(x, y, wide, 22, kinds[k].fill)
			if wide >= float64(8*len(whole(n))) {
				label(x+wide/2, y+16, "middle", kinds[k].ink, whole(n))
			}
			x += wide
		}
		wide := 0.0
		if r.Correct > 0 {
			wide = costWide * r.tokensPerCorrect() / dearest
		}
		box(costX, y, wide, 22, grey)
		label(costX+wide+6, y+16, "start", "#111", whole(r.tokensPerCorrect()))
	}
	return b.String() + "</svg>\n"
}
