package site_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
)

// A browser is one tab of Chromium, driven through the DevTools protocol.
type browser struct {
	built
	to      *json.Encoder
	pipe    *os.File
	from    *bufio.Reader
	session string
	calls   int
}

type fields = map[string]any

func (b built) needLibraries() {
	if strings.Contains(strings.Join(b.Notes, ""), "is not copied in, so pages") {
		mcltest.Lacks(b.T, "KaTeX or Viz.js")
	}
}

func (b built) browse() *browser {
	b.needLibraries()
	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --remote-debugging-pipe")
	if os.Getuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	program, profile := mcltest.Need(b.T, "chromium"), Must(os.MkdirTemp("", "chromium"))
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	command := exec.CommandContext(ctx, program, append(args, "--user-data-dir="+profile)...)
	itsInput, to, err := os.Pipe()
	Check(err)
	from, itsOutput, err := os.Pipe()
	Check(err)
	command.ExtraFiles = []*os.File{itsInput, itsOutput}
	Check(command.Start())
	Check(itsOutput.Close())
	b.Cleanup(func() {
		_, _ = to.Close(), command.Wait() // it quits when the pipe closes
		cancel()
		_ = os.RemoveAll(profile) // its helpers may still be writing there
	})
	tab := &browser{built: b, to: json.NewEncoder(to), pipe: to, from: bufio.NewReader(from)}
	var target struct{ TargetID, SessionID string }
	Check(json.Unmarshal(tab.call("Target.createTarget", fields{"url": "about:blank"}), &target))
	Check(json.Unmarshal(tab.call("Target.attachToTarget", fields{"targetId": target.TargetID, "flatten": true}), &target))
	tab.session = target.SessionID
	tab.call("Runtime.enable", nil)
	tab.call("Emulation.setFocusEmulationEnabled", fields{"enabled": true})
	tab.screen(laptop)
	return tab
}

// call returns nil if the browser refuses, as it does while a page is being left.
func (b *browser) call(method string, params fields) json.RawMessage {
	b.calls++
	Check(b.to.Encode(struct {
		ID      int    `json:"id"`
		Method  string `json:"method"`
		Params  fields `json:"params,omitempty"`
		Session string `json:"sessionId,omitempty"`
	}{b.calls, method, params, b.session}))
	Must(b.pipe.Write([]byte{0}))
	for {
		var message struct {
			ID             int
			Method         string
			Result, Params json.RawMessage
		}
		line := Must(b.from.ReadBytes(0))
		if Check(json.Unmarshal(line[:len(line)-1], &message)); message.ID == b.calls {
			return message.Result
		} else if message.Method == "Runtime.exceptionThrown" {
			b.Errorf("a script failed: %s", message.Params)
		}
	}
}

type screen struct {
	width  int
	scheme string
}

var laptop, darkLaptop, phone, darkPhone = screen{1280, "light"}, screen{1280, "dark"}, screen{390, "light"}, screen{390, "dark"}

func (b *browser) screen(s screen) {
	b.call("Emulation.setDeviceMetricsOverride", fields{"width": s.width, "height": 800, "deviceScaleFactor": 1, "mobile": false})
	b.call("Emulation.setTouchEmulationEnabled", fields{"enabled": s.width == phone.width})
	b.call("Emulation.setEmulatedMedia", fields{"features": []fields{{"name": "prefers-color-scheme", "value": s.scheme}}})
}

// value returns an expression's value as a string, or "" if it throws.
func (b *browser) value(expression string) string {
	var answer struct{ Result struct{ Value string } }
	const helpers = `const one = (s) => document.querySelector(s), all = (s) => [...document.querySelectorAll(s)];`
	_ = json.Unmarshal(b.call("Runtime.evaluate", fields{"expression": "(async () => {" + helpers + "return String(await (" + expression + "))})()", "awaitPromise": true}), &answer)
	return answer.Result.Value
}

// await waits for an expression to have a value, since pages load their data in their own time.
func (b *browser) await(expression string, want any) {
	b.Helper()
	for start := time.Now(); b.value(expression) != fmt.Sprint(want); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			b.Fatalf("at %s, %s is %q, not %v", b.value("location"), expression, b.value(expression), want)
		}
	}
}

func (b *browser) open(page string) {
	b.Helper()
	b.value("window.isOld = true")
	if strings.Contains(page, "#") { // or else the same page might stay
		b.call("Page.navigate", fields{"url": "about:blank"})
	}
	b.call("Page.navigate", fields{"url": "file://" + filepath.ToSlash(b.dir) + "/" + page})
	b.await(`!window.isOld && document.readyState == "complete" && document.fonts.ready.then(() => all("#found:empty, #graph > g:empty").length == 0 && !!one("h1"))`, true)
}

func (b *browser) press(keys ...string) {
	codes := map[string]int{"Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37}
	for _, key := range keys {
		event := fields{"type": "keyDown", "key": key, "windowsVirtualKeyCode": codes[key]}
		if key == "Enter" {
			event["text"] = "\r"
		}
		b.call("Input.dispatchKeyEvent", event)
		b.call("Input.dispatchKeyEvent", fields{"type": "keyUp", "key": key, "windowsVirtualKeyCode": codes[key]})
	}
}

// tabTo presses Tab until the element has the focus.
func (b *browser) tabTo(selector string) {
	b.Helper()
	for range 80 {
		if b.value(fmt.Sprintf("document.activeElement.matches(%q)", selector)) == "true" {
			return
		}
		b.press("Tab")
	}
	b.Fatalf("Tab does not reach %s", selector)
}

func (b *browser) write(text string) { b.call("Input.insertText", fields{"text": text}) }

// touch puts fingers on the middle of an element, moves them and lifts them. Each step lists their distances to the right of it.
func (b *browser) touch(selector string, steps ...[]float64) {
	var x, y float64
	Must(fmt.Sscan(b.value(fmt.Sprintf(`(r => r.x + r.width / 2 + " " + (r.y + r.height / 2))(one(%q).getBoundingClientRect())`, selector)), &x, &y))
	kind := "touchStart"
	for _, step := range steps {
		var points []fields
		for finger, offset := range step {
			points = append(points, fields{"id": finger, "x": x + offset, "y": y})
		}
		b.call("Input.dispatchTouchEvent", fields{"type": kind, "touchPoints": points})
		kind = "touchMove"
	}
	b.call("Input.dispatchTouchEvent", fields{"type": "touchEnd", "touchPoints": []fields{}})
}
