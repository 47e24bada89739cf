package transport

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/object"
)

func TestWhatAWebServerAnswersIsToldApart(t *testing.T) {
	for status, code := range map[int]string{
		http.StatusForbidden: codeRemoteRefused, http.StatusUnauthorized: codeRemoteRefused,
		http.StatusBadGateway: CodeUnreachable, http.StatusFound: CodeUnreachable,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", r.URL.Path)
			w.WriteHeader(status)
		}))
		if _, err := dial(t, strings.Replace(server.URL, "//", "//alice:secret@", 1), Options{}).State(t.Context()); !object.HasCode(err, code) || strings.Contains(err.Error(), "secret") {
			t.Errorf("status %d: got %v, want %s", status, err, code)
		}
		server.Close()
	}
}

func TestARedirectMayNotLeaveHTTPS(t *testing.T) {
	secure, plain := httptest.NewRequest(http.MethodGet, "https://remote.invalid/", nil), httptest.NewRequest(http.MethodGet, "http://remote.invalid/", nil)
	if checkRedirect(plain, []*http.Request{secure}) == nil || checkRedirect(secure, []*http.Request{plain}) != nil {
		t.Error("only the step down from HTTPS is to be refused")
	}
}

func TestAnAlteredOrNewerPushIsRefused(t *testing.T) {
	dir := t.TempDir()
	r := dial(t, dir, Options{})
	path := filepath.Join(dir, must(r.Publish(t.Context(), &State{}, tagged("refs/tags/a", nil, noise(1, 1).CID))).Heads[0].ID.file())
	if err := os.WriteFile(path, []byte(strings.Replace(string(must(os.ReadFile(path))), "tags/a", "tags/b", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := dial(t, dir, Options{}).State(t.Context()); !object.HasCode(err, object.CodeCorrupt) {
		t.Errorf("an altered push: %v", err)
	}
	if _, err := r.decodePush([]byte(`{"format":99}`)); !object.HasCode(err, object.CodeUnknownSchema) {
		t.Errorf("a newer push: %v", err)
	}
	if _, err := Dial(t.Context(), path, Options{}); !object.HasCode(err, codeInvalidRemote) {
		t.Errorf("a file for a folder: %v", err)
	}
}
