package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/reports"
)

var (
	inputCount = flag.Int("inputs", 700, "inputs in TestKills")
	killCount  = flag.Int("kills", 6, "kills in TestKills")
)

// asCommand makes the test's binary act as the command, so that there is a process to kill.
const asCommand = "REDRAFT_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) == "" {
		os.Exit(m.Run())
	}
	code := run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	fmt.Printf("peak memory: %d KiB\n", peakKiB(os.Getpid()))
	os.Exit(code)
}

// peakKiB returns the most memory that a living process has had. It is zero except on Linux.
func peakKiB(pid int) (kib int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, _ = fmt.Sscanf(string(regexp.MustCompile(`VmHWM:.*`).Find(status)), "VmHWM: %d", &kib)
	return kib
}

// A killer runs one batch again and again, against a model that notes any finished input that it is asked.
type killer struct {
	t     *testing.T
	model *doubler
	// finished holds the inputs whose verdict the journal has had, and answered those whose last reply was sent.
	finished, answered map[int]bool
	// again counts the inputs that were answered more than once.
	again int
	// peakKiB is the most memory of any run that was killed.
	peakKiB int
}

const killedWorkers = 8

// The model gets every 10th input right only on the retry, and every 50th never.
func isDead(n int) bool { return n%50 == 0 }

// run kills the command when the delay has passed after so many inputs are answered, unless that is negative.
func (k *killer) run(afterAnswers int, delay time.Duration) (printed string, killed bool) {
	due := make(chan struct{}, 1)
	signal := func() {
		if afterAnswers >= 0 && len(k.answered) >= afterAnswers && len(due) == 0 {
			due <- struct{}{}
		}
	}
	k.model.mu.Lock()
	signal()
	k.model.mu.Unlock()
	k.model.next(func(_ http.ResponseWriter, n int, isRetry bool) (int, int) {
		if k.finished[n] {
			k.t.Errorf("input %d was finished, and is asked again", n)
		}
		if n%10 == 0 && !isRetry {
			return 0, 1
		}
		if k.answered[n] {
			k.again++
		}
		k.answered[n] = true
		signal()
		if isDead(n) {
			return 0, 2
		}
		return 0, 0
	})

	self, err := os.Executable()
	expect.NoError(k.t, err)
	var output strings.Builder
	cmd := exec.CommandContext(k.t.Context(), self, strings.Fields(k.model.commandOn("in.csv", fmt.Sprint("-csv -quiet -concurrency ", killedWorkers)))...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), asCommand+"=1"), &output, &output
	expect.NoError(k.t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case <-ended:
	case <-due:
		time.Sleep(delay)
		k.peakKiB = max(k.peakKiB, peakKiB(cmd.Process.Pid))
		_ = cmd.Process.Kill() // it may have ended in the meantime
		<-ended
	}
	return output.String(), !cmd.ProcessState.Exited()
}

// review requires the journal to hold all that it held before, and nothing twice.
func (k *killer) review() {
	now := map[int]bool{}
	if file, err := os.Open("in.out/reports.jsonl"); err == nil {
		defer file.Close()
		for report, err := range reports.Read(file) {
			if err != nil {
				continue // a torn line
			}
			var n int
			_, err := fmt.Sscanf(report.Labels["id"], "doc-%d", &n)
			expect.NoError(k.t, err)
			expect.Equal(k.t, "reported before", now[n], false)
			now[n] = true
		}
	}
	k.model.mu.Lock()
	defer k.model.mu.Unlock()
	for n := range k.finished {
		expect.Equal(k.t, "still reported", now[n], true)
	}
	k.finished = now
}

func TestKills(t *testing.T) {
	var table strings.Builder
	table.WriteString("id,n\r\n")
	for n := 1; n <= *inputCount; n++ {
		fmt.Fprintf(&table, "doc-%d,%[1]d\r\n", n)
	}
	inFolder(t, "spec.yaml", doubling, "in.csv", table.String())
	k := &killer{t: t, model: startDoubler(t), answered: map[int]bool{}}
	random := rand.New(rand.NewPCG(15, 20))
	points := make([]int, *killCount)
	for i := range points {
		points[i] = random.IntN(*inputCount)
	}
	slices.Sort(points)
	kills := 0
	for i, point := range points {
		delay := time.Duration(random.IntN(2000)) * time.Microsecond
		switch {
		case i == len(points)-1: // while it writes the results
			point, delay = *inputCount, time.Duration(random.IntN(20**inputCount))*time.Microsecond
		case i%4 == 1: // while it starts, and reads the journal and the inputs
			point, delay = 0, time.Duration(random.IntN(50**inputCount))*time.Microsecond
		}
		if _, killed := k.run(point, delay); killed {
			kills++
		}
		k.review()
	}
	printed, _ := k.run(-1, 0)
	k.review()
	k.model.next(nil)
	t.Logf("%d kills, of runs that took at most %d KiB; %d inputs were in flight at one, and answered again\n%s", kills, k.peakKiB, k.again, printed)
	if kills < *killCount/2 || k.again > kills*killedWorkers {
		t.Error("too few runs were killed, or more was answered again than can have been in flight")
	}

	type record struct {
		Line  int
		Input struct {
			N int `json:",string"`
		}
		Output *struct{ N, Twice int }
	}
	written := make([]int, *inputCount+1)
	rows := sheet(t, "in.out/results.csv")[1:]
	eachLine(t, "in.out/results.jsonl", func(r record) {
		n := r.Line - 1 // The header is the first line.
		written[n]++
		expect.Equal(t, "a result", []any{r.Input.N, r.Output.N, r.Output.Twice, isDead(n)}, []any{n, n, 2 * n, false})
		expect.Equal(t, "its row", strings.Join(rows[0][:4], ","), fmt.Sprintf("%d,doc-%d,%[2]d,%d", r.Line, n, 2*n))
		rows = rows[1:]
	})
	eachLine(t, "in.out/dead.jsonl", func(r record) {
		written[r.Line-1]++
		expect.Equal(t, "a dead letter", []any{r.Input.N, isDead(r.Input.N)}, []any{r.Line - 1, true})
	})
	expect.Equal(t, "rows beyond the results", len(rows), 0)
	expect.Equal(t, "times that each input is written", slices.Compact(written[1:]), []int{1})
}
