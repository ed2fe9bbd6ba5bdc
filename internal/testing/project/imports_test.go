package project_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
)

const (
	root   = "../../../"
	module = "github.com/redraft-go/redraft/"
)

var update = flag.Bool("update", false, "rewrite the docs' snippets")

// layers lists the public packages. Each may import only those after it, and no adapter another.
var layers = []string{
	"adapters/langchain", "adapters/native", "adapters/httpproblem", "adapters/grpcproblem", "adapters/mcptool", "adapters/otelredraft",
	"adapters/gateway", "adapters/validatetags",
	"adapters/spec",
	"middleware", "middleware/middlewaretest", "middleware/reports", "middleware/retry", "middleware/problem",
	"schema", "validators",
}

// heavy maps an outside import to the only public packages that may depend on it.
var heavy = map[string][]string{
	"github.com/tmc/langchaingo":                {"adapters/langchain", "adapters/native", "adapters/mcptool", "middleware", "middleware/middlewaretest"},
	"github.com/tmc/langchaingo/chains":         {"adapters/langchain"},
	"github.com/tmc/langchaingo/agents":         {"adapters/langchain"},
	"github.com/modelcontextprotocol/":          {"adapters/mcptool"},
	"github.com/go-playground/":                 {"adapters/validatetags"},
	"github.com/shopspring/":                    {"adapters/langchain"}, // through its chains
	"google.golang.org/grpc":                    {"adapters/grpcproblem"},
	"google.golang.org/grpc/internal/transport": {},
	"go.opentelemetry.io/otel":                  {"adapters/otelredraft"},
	"github.com/expr-lang/expr":                 {"adapters/spec"},
	"github.com/klauspost/compress":             {"adapters/gateway"},
	"github.com/prometheus/":                    {},
	"go.opentelemetry.io/otel/sdk":              {},
	"github.com/tmc/langchaingo/llms/":          {},
	"github.com/tmc/langchaingo/testing/":       {},
}

// mayLinkLangchaingo lists the shared private packages that know langchaingo's clients.
var mayLinkLangchaingo = []string{module + "internal/lcclient", module + "internal/provider"}

type listed struct {
	ImportPath, Name, Doc string
	Deps                  []string
}

var packages = sync.OnceValues(func() (map[string]listed, error) { return list(root) })

// list returns the packages of the module in dir and all that they depend on, by import path.
func list(dir string) (map[string]listed, error) {
	cmd := exec.Command("go", "list", "-deps", "-json=ImportPath,Name,Doc,Deps", "./...")
	cmd.Dir = dir
	out, err := cmd.Output()
	all := map[string]listed{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		var p listed
		err = decoder.Decode(&p)
		all[p.ImportPath] = p
	}
	return all, err
}

// public returns the folder of an import path, and whether other modules can import it from this one.
func public(path string) (folder string, ok bool) {
	folder, own := strings.CutPrefix(path, module)
	return folder, own && !strings.Contains(path, "/internal/")
}

// aboveTheLoop lists the private packages that are no leaves.
var aboveTheLoop = []string{module + "internal/exchange", module + "internal/lcclient"}

func TestSharedPrivatePackagesAreLeaves(t *testing.T) {
	all, err := packages()
	expect.NoError(t, err)
	for path, p := range all {
		if !strings.HasPrefix(path, module+"internal/") || strings.HasPrefix(path, module+"internal/testing/") {
			continue
		}
		for _, dep := range p.Deps {
			if strings.HasPrefix(dep, "github.com/tmc/langchaingo") && !slices.Contains(mayLinkLangchaingo, path) {
				t.Errorf("%s depends on %s", path, dep)
			}
			folder, isPublic := public(dep)
			// The two that stand above the loop may import it, and what is below it.
			isBelow := slices.Contains(aboveTheLoop, path) && slices.Index(layers, folder) >= slices.Index(layers, "middleware/retry")
			if isPublic && !isBelow {
				t.Errorf("%s depends on %s", path, folder)
			}
		}
	}
}

func TestImportsPointDown(t *testing.T) {
	all, err := packages()
	expect.NoError(t, err)
	for i, name := range layers {
		for _, dep := range all[module+name].Deps {
			// A private package is judged by what it brings in, which is among the Deps too.
			own, isPublic := public(dep)
			if isPublic && (slices.Index(layers, own) < i || strings.HasPrefix(own, "adapters/")) {
				t.Errorf("%s depends on %s", name, own)
			}
			for prefix, users := range heavy {
				if strings.HasPrefix(dep, prefix) && !slices.Contains(users, name) {
					t.Errorf("%s depends on %s", name, dep)
				}
			}
		}
	}
}

func TestEveryPublicPackageIsALayerWithAComment(t *testing.T) {
	all, err := packages()
	expect.NoError(t, err)
	var found []string
	for path, p := range all {
		name, isPublic := public(path)
		if isPublic && p.Name != "main" && !strings.HasPrefix(name, "examples/") {
			found = append(found, name)
			expect.Contains(t, p.Doc, "Package "+p.Name)
		}
	}
	expect.Equal(t, "public packages", slices.Sorted(slices.Values(found)), slices.Sorted(slices.Values(layers)))
}
