package services_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/need"
)

// patience only bounds a failure. Each step waits for its condition, and never for a time.
const patience = 8 * time.Second

// A desk is the command and a browser.
type desk struct {
	command string
	browser *rod.Browser
}

func newDesk(t *testing.T) desk {
	chromium := need.Program(t, "chromium", "chromium-browser", "google-chrome")
	d := desk{command: filepath.Join(t.TempDir(), "redraft")}
	build := exec.Command("go", "build", "-o", d.command, "./cmd/redraft")
	build.Dir = "../../.."
	if printed, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	// Chromium refuses to run as root in its sandbox.
	process := launcher.New().Bin(chromium).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update")
	address, err := process.Launch()
	expect.NoError(t, err)
	t.Cleanup(func() {
		process.Kill()
		process.Cleanup()
	})
	d.browser = rod.New().ControlURL(address).NoDefaultDevice()
	expect.NoError(t, d.browser.Connect())
	return d
}

// A tab shows the review of one folder.
type tab struct {
	t *testing.T
	desk
	page            *rod.Page
	folder, address string
	server          *exec.Cmd
}

func (d desk) review(t *testing.T, folder string) *tab {
	b := &tab{t: t, desk: d, folder: folder, address: "127.0.0.1:0"}
	b.startServer()
	b.page = d.browser.WithPanic(func(cause any) { t.Fatal(cause) }).MustPage()
	t.Cleanup(func() { _, _ = proto.TargetCloseTarget{TargetID: b.page.TargetID}.Call(d.browser) })
	b.page.MustEvalOnNewDocument(`window.faults = [];
		for (const type of ["error", "unhandledrejection", "securitypolicyviolation"]) {
			addEventListener(type, (event) => faults.push(String(event.message ?? event.reason ?? event.violatedDirective)));
		}`)
	b.resize(1300, 900)
	b.page.MustNavigate("http://" + b.address)
	b.settle()
	return b
}

// startServer takes a free port the first time, and the same one after that.
func (b *tab) startServer() {
	server := exec.Command(b.command, "review", "-listen", b.address, b.folder)
	server.Stderr = os.Stderr
	stdout, err := server.StdoutPipe()
	expect.NoError(b.t, err)
	expect.NoError(b.t, server.Start())
	b.server = server
	b.t.Cleanup(b.killServer)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	expect.NoError(b.t, err)
	b.address = strings.TrimPrefix(strings.Fields(line)[2], "http://")
}

func (b *tab) killServer() {
	_ = b.server.Process.Kill() // It may have been killed before.
	_ = b.server.Wait()
}

func (b *tab) resize(width, height int) { b.page.MustSetViewport(width, height, 1, false) }

// await waits until a JavaScript expression has a value, written as a string.
func (b *tab) await(expression, want string) {
	b.t.Helper()
	var got string
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		result, err := b.page.Eval(`async () => String(await (` + expression + `))`)
		got = fmt.Sprint(err) // A page that is loading has no value yet.
		if err == nil {
			got = result.Value.Str()
		}
		if got == want {
			return
		}
	}
	b.t.Fatalf("%s is %q, want %q", expression, got, want)
}

// settle waits until the page has done what it was asked, and requires that nothing went wrong in it.
func (b *tab) settle() {
	b.t.Helper()
	b.await(`document.getElementById("answer").ariaBusy`, "false")
	expect.Equal(b.t, "faults", b.page.MustEval(`() => faults.join()`).Str(), "")
}

// shows waits until the elements of a selector have these texts or values.
func (b *tab) shows(selector string, texts ...string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.matches(".control") ? e.value : e.textContent).join("|")`, selector), strings.Join(texts, "|"))
}

func (b *tab) reload() {
	b.t.Helper()
	b.page.MustEval(`() => { window.isOld = true }`)
	expect.NoError(b.t, proto.PageReload{}.Call(b.page))
	b.await(`window.isOld`, "undefined")
	b.settle()
}

func (b *tab) press(keys ...input.Key) {
	b.t.Helper()
	for _, key := range keys {
		b.page.Keyboard.MustType(key)
		b.settle()
	}
}

// click clicks with the mouse where the element is, so it fails if something else is there.
func (b *tab) click(selector string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`document.querySelector(%q).checkVisibility()`, selector), "true")
	at := b.page.MustEval(`(selector) => {
		const target = document.querySelector(selector);
		target.scrollIntoView({ block: "nearest" });
		const box = target.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	}`, selector).Arr()
	b.page.Mouse.MustMoveTo(at[0].Num(), at[1].Num()).MustClick(proto.InputMouseButtonLeft)
	b.settle()
}

func field(path string) string { return fmt.Sprintf(`[name=%q]`, path) }

// enter replaces the text of a field.
func (b *tab) enter(selector, text string) {
	b.t.Helper()
	b.click(selector)
	b.page.MustEval(`() => document.activeElement.select()`)
	b.page.MustInsertText(text)
}

// drag selects words of the source with the mouse. They must be within or between marks, on one line.
func (b *tab) drag(words string) {
	b.t.Helper()
	box := b.page.MustEval(`(words) => {
		const texts = document.createTreeWalker(document.getElementById("source"), NodeFilter.SHOW_TEXT);
		while (texts.nextNode() && !texts.currentNode.data.includes(words));
		const [range, start] = [new Range(), texts.currentNode.data.indexOf(words)];
		range.setStart(texts.currentNode, start);
		range.setEnd(texts.currentNode, start + words.length);
		return range.getBoundingClientRect().toJSON();
	}`, words)
	y := box.Get("top").Num() + box.Get("height").Num()/2
	b.page.Mouse.MustMoveTo(box.Get("left").Num()+1, y).MustDown(proto.InputMouseButtonLeft).
		MustMoveTo(box.Get("right").Num()-1, y).MustUp(proto.InputMouseButtonLeft)
}

func (b *tab) file(name string) string {
	b.t.Helper()
	content, err := os.ReadFile(filepath.Join(b.folder, name))
	expect.NoError(b.t, err)
	return string(content)
}
