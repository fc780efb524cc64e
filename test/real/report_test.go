//go:build real

package realtest

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"gainsay/internal/report"
	"gainsay/test/reporttest"
)

func written(t *testing.T, format string, r report.Report) []byte {
	t.Helper()
	var b bytes.Buffer
	if err := report.Write(&b, format, r); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

// The OASIS schema ships in gosec, which the pinned linter brings into the module cache.
func TestReportIsValidSARIF(t *testing.T) {
	dir, err := exec.Command("go", "list", "-C", filepath.Join(projectRoot, ".ci/lint"),
		"-m", "-f", "{{.Dir}}", "github.com/securego/gosec/v2").Output()
	if dir = bytes.TrimSpace(dir); err != nil || len(dir) == 0 {
		t.Fatalf("the schema is not in the module cache (%v): run go mod download -C .ci/lint", err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(filepath.Join(string(dir), "report/sarif/testdata/sarif-schema-2.1.0.json"))
	if err != nil {
		t.Fatal(err)
	}
	validate := func(data []byte) error {
		doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(doc)
	}
	open := reporttest.Sample(t, false)
	for name, r := range map[string]report.Report{"open": open, "passed": reporttest.Sample(t, true), "empty": {},
		"hostile":   reporttest.Filled(t, reporttest.Attack),
		"odd names": reporttest.Filled(t, `c:\é 100%#?`),
		"blank":     reporttest.Filled(t, ".")} {
		if err := validate(written(t, "sarif", r)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if validate(bytes.ReplaceAll(written(t, "sarif", open), []byte("startLine"), []byte("line"))) == nil {
		t.Error("the schema accepts a field that SARIF does not have")
	}
}

// tab is a page in Chromium. It fails its test on a second request, a script error or a breach of the page's policy.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openPage(t *testing.T, page []byte) tab {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.Write(page) //nolint:errcheck // a short page fails the test
	}))
	t.Cleanup(server.Close)
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(tool(t, "chromium")), chromedp.NoInheritEnv, chromedp.Env(newWorld(t).Env[:2]...),
		chromedp.WSURLReadTimeout(time.Minute),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0)})
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)

	var mu sync.Mutex
	var events []string
	ctx, _ = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			events = append(events, e.Request.URL)
		case *runtime.EventExceptionThrown:
			events = append(events, fmt.Sprint(e.ExceptionDetails))
		case *log.EventEntryAdded:
			events = append(events, e.Entry.Text)
		}
	}))
	t.Cleanup(func() {
		if err := chromedp.Cancel(ctx); err != nil {
			t.Log(err)
		}
		mu.Lock()
		defer mu.Unlock()
		if !slices.Equal(events, []string{server.URL + "/"}) {
			t.Errorf("want the one request for the page, got %q", events)
		}
	})
	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(1200, 900), chromedp.Navigate(server.URL))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// press types as a keyboard does. chromedp.KeyEvent sends each character apart from its key, so a page cannot hold it back.
func (b tab) press(keys string) {
	b.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		events[0].Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{events[0], events[len(events)-1]} {
			if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, *event); err != nil {
				b.t.Fatal(err)
			}
		}
	}
}

func (b tab) want(expression, want string) {
	b.t.Helper()
	if got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")")); err != nil || got != want {
		b.t.Errorf("%s is %q (%v), want %q", expression, got, err, want)
	}
}

func (b tab) prefer(scheme string) {
	b.t.Helper()
	params := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, params); err != nil {
		b.t.Fatal(err)
	}
}

// photograph keeps a screenshot for `go test -artifacts`.
func (b tab) photograph(name string) {
	b.t.Helper()
	png, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	if err == nil {
		err = os.WriteFile(filepath.Join(b.t.ArtifactDir(), name+".png"), png, 0o644)
	}
	if err != nil {
		b.t.Fatal(err)
	}
}

const (
	visibleFindings = `[...document.querySelectorAll(".finding")].filter(e => e.checkVisibility()).map(e => e.id)`
	focusedFinding  = `document.activeElement.closest(".finding")?.id`
	fitsTheScreen   = `document.documentElement.scrollWidth <= innerWidth`
)

func TestReportPageFiltersAndKeys(t *testing.T) {
	b := openPage(t, written(t, "html", reporttest.Sample(t, false)))
	b.want(`document.querySelector("h1").innerText`, "Not passed")
	b.want(`document.querySelector("#F2").previousElementSibling.innerText.trim()`, "if cents <= 0 || cents > charge.Cents {")
	b.want(visibleFindings, "F1,F2,F3,F4,F5")

	b.press("/Form.ts cents")
	b.want(visibleFindings, "F4")
	b.want(`document.querySelector("#count").value + ", " + document.querySelectorAll("#index li:not([hidden])").length`,
		"1 of 5 shown, 1")
	b.press(kb.Enter)
	b.want(focusedFinding, "F4")
	b.press(kb.Escape + "kkkj")
	b.want(focusedFinding, "F2")
	b.press(kb.Enter)
	b.want(`document.querySelector("#F2").open`, "false")

	b.press("/" + kb.Tab + kb.ArrowDown)
	b.want(visibleFindings, "F2,F4")
	b.press(kb.Tab + kb.ArrowDown + kb.ArrowDown)
	b.want(visibleFindings, "F2")

	b.do(chromedp.Click(chromedp.CSS(`.list a[href="#F3"]`)), chromedp.WaitVisible(chromedp.ID("F3")))
	b.want(focusedFinding, "F3")
}

func TestReportPageThemesAndWidths(t *testing.T) {
	const background, light, dark = `getComputedStyle(document.body).backgroundColor`, "rgb(247, 247, 245)", "rgb(19, 21, 24)"
	b := openPage(t, written(t, "html", reporttest.Sample(t, false)))
	b.prefer("light")
	b.want(background, light)
	b.photograph("light")
	b.prefer("dark")
	b.want(background, dark)
	b.photograph("dark")
	b.do(chromedp.Click(chromedp.ID("theme")), chromedp.EmulateViewport(375, 800))
	b.want(background, light)
	b.want(fitsTheScreen, "true")
	b.photograph("narrow")
}

func TestReportPageKeepsTextAsText(t *testing.T) {
	page := written(t, "html", reporttest.Filled(t, reporttest.Attack+strings.Repeat("w", 200)))
	// The escaping must hold by itself, without the policy behind it.
	bare := regexp.MustCompile(`<meta http-equiv[^>]*>`).ReplaceAll(page, nil)
	for name, page := range map[string][]byte{"with the policy": page, "without": bare} {
		t.Run(name, func(t *testing.T) {
			b := openPage(t, page)
			b.want(`window.pwned`, "undefined")
			b.want(`[...document.querySelectorAll("script, img, link, [onerror], a:not([href^='#'])")].map(e => e.localName)`,
				"link,script")
			b.want(`["title", ".finding .title", ".file h3", ".row", ".history", ".prose", ".assessment", "table"]
				.filter(s => !document.querySelector(s).textContent.includes("<script>window.pwned=1</script>"))`, "")
			b.do(chromedp.EmulateViewport(375, 800))
			b.want(fitsTheScreen, "true")
		})
	}
}
