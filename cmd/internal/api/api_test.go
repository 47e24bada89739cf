package api

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/catalog"
	"github.com/mathclaim/mcl/cmd/internal/work"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
)

// host keeps Lean warm for all tests. Its processes end with this one.
var host = new(porcelain.Host)

const (
	token   = "a token of some length"
	right   = `{"id": "right", "statement": "theorem t : 1 < 2 := by\n", "completion": "  decide"}`
	wrong   = `{"id": "wrong", "statement": "theorem t : 2 < 1 := sorry", "by": "decide"}`
	endless = `{"id": "endless", "statement": "theorem t : True := sorry", "proof": "#eval IO.sleep 600000", "timeout": 600}`
)

type server struct {
	*service
	t   *testing.T
	url string
}

func start(t *testing.T, flags Flags) server {
	flags.Jobs = 2
	session := &porcelain.Session{Store: work.NewStore(work.Caller{Dir: t.TempDir(), Environ: os.Environ()}, io.Discard), Host: host}
	s := Must(newService(t.Context(), session, flags, token))
	web := httptest.NewServer(s.routes())
	t.Cleanup(web.Close)
	return server{s, t, web.URL}
}

func (s server) request(ctx context.Context, path string, body io.Reader) *http.Request {
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	r := Must(http.NewRequestWithContext(ctx, method, s.url+path, body))
	r.Header.Set("Authorization", "Bearer "+token)
	return r
}

// expect sends a request, and returns a reply that has this status and fits the OpenAPI document.
func (s server) expect(status int, r *http.Request) string {
	s.t.Helper()
	reply := Must(http.DefaultClient.Do(r))
	defer reply.Body.Close()
	body, kind := string(Must(io.ReadAll(reply.Body))), reply.Header.Get("Content-Type")
	if reply.StatusCode != status {
		s.t.Fatalf("%s: got %s %s", r.URL.Path, reply.Status, body)
	}
	if (status == http.StatusTooManyRequests && strings.Contains(body, `"retryable":true`)) != (reply.Header.Get("Retry-After") != "") {
		s.t.Errorf("Retry-After is %q for %s", reply.Header.Get("Retry-After"), body)
	}
	if strings.Contains(kind, "json") {
		schema := documented(s.t, r, status, kind)
		for values := json.NewDecoder(strings.NewReader(body)); values.More(); {
			var value any
			if Check(values.Decode(&value)); schema.Validate(value) != nil {
				s.t.Errorf("%s: %v", r.URL.Path, schema.Validate(value))
			}
		}
	}
	return body
}

type document struct {
	Paths map[string]map[string]struct {
		Responses map[int]struct {
			Content map[string]struct{ Schema *jsonschema.Schema }
		}
	}
	Components struct{ Schemas map[string]*jsonschema.Schema }
}

func documented(t *testing.T, r *http.Request, status int, kind string) *jsonschema.Resolved {
	var d document
	Check(json.Unmarshal([]byte(strings.ReplaceAll(string(openAPI), "#/components/schemas/", "#/$defs/")), &d))
	schema := d.Paths[r.URL.Path][strings.ToLower(r.Method)].Responses[status].Content[kind].Schema
	if schema == nil {
		t.Fatalf("the document lacks %d with %s for %s", status, kind, r.URL.Path)
	}
	schema.Defs = d.Components.Schemas
	return Must(schema.Resolve(nil))
}

func (s server) post(status int, path, body string) string {
	s.t.Helper()
	return s.expect(status, s.request(s.t.Context(), path, strings.NewReader(body)))
}

func (s server) get(path string) string {
	return s.expect(http.StatusOK, s.request(s.t.Context(), path, nil))
}

func verdictsIn(reply string) (verdicts []string) {
	for _, match := range regexp.MustCompile(`\{"id":"?(\w+)"?,"verdict":"(\w+)"`).FindAllStringSubmatch(reply, -1) {
		verdicts = append(verdicts, match[1]+" "+match[2])
	}
	return verdicts
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never held that %s", what)
		}
	}
}

func TestCheckTakesLinesAnObjectOrAnArray(t *testing.T) {
	s := start(t, Flags{})
	for body, want := range map[string][]string{
		"\uFEFF" + right + "\r\n\r\nnot JSON\r\n" + wrong: {"right accepted", "null undecided", "wrong rejected"},
		strings.ReplaceAll(right, `", "`, "\",\n  \""):    {"right accepted"},
		"[" + wrong + ",\n" + right + ", 7]":              {"wrong rejected", "right accepted", "null undecided"},
	} {
		if reply := s.post(http.StatusOK, "/v1/check", body); !slices.Equal(verdictsIn(reply), want) || (reply[0] == '[') != (body[0] == '[') {
			t.Errorf("%s gave %s", body, reply)
		}
	}
	s.post(http.StatusBadRequest, "/v1/check", "\n")
	metrics := s.get("/metrics")
	for _, want := range []string{`mcl_verdicts_total{verdict="accepted"} 3`, `mcl_requests_total{route="/v1/check",status="400"} 1`, "mcl_queue_length 0"} {
		if !strings.Contains(metrics, "\n"+want+"\n") {
			t.Errorf("%s is not among:\n%s", want, metrics)
		}
	}
}

func TestTry(t *testing.T) {
	s := start(t, Flags{})
	reply := s.post(http.StatusOK, "/v1/try", `{"code": "#eval 6 * 7\nexample (n : Nat) : n = n := by sorry", "ref": "a-claim"}`)
	if !strings.Contains(reply, `"message":"42"`) || !strings.Contains(reply, `"goal":"n : Nat\n⊢ n = n"`) {
		t.Errorf("got %s", reply)
	}
	s.post(http.StatusUnprocessableEntity, "/v1/try", `{"code": "#eval IO.sleep 600000", "timeout": 0.2}`)
	s.post(http.StatusBadRequest, "/v1/try", `{"ref": "a-claim"}`)
	s.post(http.StatusBadRequest, "/v1/try", `{"code": 1}`)
}

func TestKiminaGetsTheCheckersFindingsAsErrors(t *testing.T) {
	s := start(t, Flags{})
	cases := [][2]string{
		{"#check Nat", `{"env":0,"messages":[{"severity":"info","pos":{"line":1,"column":0},"endPos":{"line":1,"column":6},"data":"Nat : Type"}]}`},
		{"structure P.{u} (α : Type u) where a : α\npartial def f (n : Nat) : Nat := f n\ntheorem t : 1 < 2 := by decide\nexample : Nat := 1", `{"env":0}`},
		{"theorem t : 1 < 2 := by\n  sorry", `"sorries":[{"pos":{"line":2,"column":2},"endPos":{"line":2,"column":7},"goal":"⊢ 1 < 2"}]`},
		{"theorem t : 2 < 1 := by decide +kernel", `"severity":"error","pos":{"line":1,"column":24}`},
		{"\ntheorem t : 2 < 1 := sorryAx _ false", `"severity":"error","pos":{"line":2,"column":0},"endPos":{"line":2,"column":0},"data":"mcl: t depends on sorry"`},
		{"axiom cheat : False\ntheorem t : 2 < 1 := cheat.elim", `"data":"mcl: the file depends on the axiom cheat`},
		{"theorem t : 1 < 2 := by native_decide", `"data":"mcl: t depends on native evaluation`},
		{"example : 1 < 2 := by native_decide", `depends on native evaluation`},
		{"set_option debug.skipKernelTC true\ntheorem t : 2 < 1 := by decide +kernel", `"data":"mcl: the kernel refused`},
		{"import Nowhere\ntheorem t : True := trivial", `"severity":"error"`},
		{"#eval (IO.Process.exit 0 : IO Unit)", `"severity":"error"`},
		{" ", `"error":"the snippet is empty"`},
	}
	var snippets []string
	for i, c := range cases {
		snippets = append(snippets, fmt.Sprintf(`{"id": "%d", "code": %s}`, i, Must(json.Marshal(c[0]))))
	}
	var reply struct{ Results []json.RawMessage }
	Check(json.Unmarshal([]byte(s.post(http.StatusOK, "/api/check", `{"snippets": [`+strings.Join(snippets, ",")+`], "debug": false, "infotree": null}`)), &reply))
	for i, c := range cases {
		if got := string(reply.Results[i]); !strings.HasPrefix(got, fmt.Sprintf(`{"id":"%d","time":`, i)) || !strings.Contains(got, c[1]) {
			t.Errorf("%s gave %s", c[0], got)
		}
	}

	older := s.post(http.StatusOK, "/verify", `{"codes": [{"custom_id": 7, "proof": "theorem t : True := trivial"}]}`)
	if !strings.HasPrefix(older, `{"results":[{"custom_id":"7","response":{"env":0,"time":`) {
		t.Errorf("got %s", older)
	}
	late := s.post(http.StatusOK, "/one_pass_verify_batch", `{"codes": [{"custom_id": "a", "code": "#eval IO.sleep 600000"}], "timeout": 0.2}`)
	if !strings.HasPrefix(late, `{"results":[{"custom_id":"a","error":"Lean timed out`) {
		t.Errorf("got %s", late)
	}
	for _, bad := range []string{`{"snippets": []}`, `{"snippets": [` + snippets[0] + "," + snippets[0] + `]}`, `{"snippets": [` + snippets[0] + `], "infotree": "full"}`} {
		s.post(http.StatusBadRequest, "/api/check", bad)
	}
}

func TestAFullQueueRefusesAndAClientThatLeavesEmptiesIt(t *testing.T) {
	s := start(t, Flags{Queue: 6})
	s.post(http.StatusTooManyRequests, "/v1/check", strings.Repeat(right+"\n", 7))
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	// One answer comes at once, though its line is not the first. The others take every job.
	lines := endless + "\n" + `{"id": "bad"}` + "\n" + strings.Repeat(endless+"\n", 4)
	stream := Must(http.DefaultClient.Do(s.request(ctx, "/v1/check?unordered=true", strings.NewReader(lines))))
	defer stream.Body.Close()
	if first := Must(bufio.NewReader(stream.Body).ReadString('\n')); !slices.Equal(verdictsIn(first), []string{"bad undecided"}) {
		t.Fatalf("got %s", first)
	}
	s.post(http.StatusTooManyRequests, "/v1/check", right+"\n"+right)
	s.post(http.StatusTooManyRequests, "/verify", `{"codes": [{"custom_id": 1}, {"custom_id": 2}]}`)
	s.get("/health")

	leave()
	eventually(t, "the work stopped", func() bool { return s.queue.length() == 0 })
	if got := verdictsIn(s.post(http.StatusOK, "/v1/check", wrong+"\n"+right)); len(got) != 2 {
		t.Errorf("got %q", got)
	}
}

func TestLimitsOfSizeAndTime(t *testing.T) {
	s := start(t, Flags{})
	large := strings.Repeat(" ", maxBody+1)
	for _, length := range []int64{maxBody + 1, -1} {
		r, reply := s.request(t.Context(), "/v1/check", strings.NewReader(large)), httptest.NewRecorder()
		r.ContentLength = length
		if s.routes().ServeHTTP(reply, r); reply.Code != http.StatusRequestEntityTooLarge {
			t.Errorf("got %d", reply.Code)
		}
	}
	Check(s.queue.reserve(0, maxHeld-10))
	s.post(http.StatusTooManyRequests, "/v1/check", right)
	s.queue.release(0, maxHeld-10)
	Check(s.queue.reserve(0, maxHeld)) // No request has kept any room.
	s.queue.release(0, maxHeld)

	s.longest = 200 * time.Millisecond
	if reply := s.post(http.StatusOK, "/v1/check", endless); !strings.Contains(reply, string(object.ReasonResourceLimit)) {
		t.Errorf("got %s", reply)
	}
	s.post(http.StatusUnprocessableEntity, "/v1/try", `{"code": "#eval IO.sleep 600000", "timeout": 1e300}`)
}

func TestOnlyHealthAndTheDocumentAreOpen(t *testing.T) {
	s := start(t, Flags{})
	var d document
	Check(json.Unmarshal([]byte(s.get("/openapi.json")), &d))
	for path, methods := range d.Paths {
		for _, header := range [][2]string{{"Authorization", ""}, {"Authorization", "Bearer another token of some length"}, {"Origin", "https://elsewhere.example"}} {
			r, want := s.request(t.Context(), path, nil), http.StatusUnauthorized
			if r.Header.Set(header[0], header[1]); len(methods["post"].Responses) > 0 {
				r.Method = http.MethodPost
			} else if path != "/metrics" {
				want = http.StatusOK
			}
			s.expect(want, r)
		}
	}
}

func TestAnyAddressButLoopbackNeedsATokenAndTheSandbox(t *testing.T) {
	for _, loopback := range []string{"8000", ":8000", "localhost:8000", "127.0.0.1:8000"} {
		if address := Must(permittedAddress(loopback, "", false)); address != "127.0.0.1:8000" {
			t.Errorf("%s gave %s", loopback, address)
		}
	}
	for _, address := range []string{"0.0.0.0:8000", "[::]:8000", "node.example:8000"} {
		_, err := permittedAddress(address, "", true)
		Refused(t, codeCannotListen, err)
		_, err = permittedAddress(address, token, false)
		Refused(t, codeCannotListen, err)
		_, err = permittedAddress(address, "short", true)
		Refused(t, object.CodeInvalid, err)
		Must(permittedAddress(address, token, true))
	}
}
