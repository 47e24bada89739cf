package remotes_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
)

func TestTwoStoresFetchFromEachOtherAtOnce(t *testing.T) {
	a, b := mcltest.NewStore(t), mcltest.NewStore(t)
	a.Run("add", "caf\u00e9", "From a.")
	b.Run("add", "cafe\u0301", "From b.")
	var said [2]string
	for range 3 {
		var both sync.WaitGroup
		both.Go(func() { said[0] += a.Run("fetch", b.Dir) })
		both.Go(func() { said[1] += b.Run("fetch", a.Dir) })
		both.Wait()
	}
	checkSame(t, a, b)
	if !strings.Contains(said[0], "two claims are now called") || !strings.Contains(said[1], "--rename") {
		t.Errorf("nothing was said of the shared name: %q", said)
	}
}

func TestAPackComesFromABusyServerUnderAnyName(t *testing.T) {
	alice, bob := mcltest.NewStore(t), mcltest.NewStore(t)
	alice.Run("add", "twin", "There are infinitely many twin primes.")
	alice.Run("release", "build", "v1", "-o", "v1.mclpack")
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.RequestURI != "/a%2Bb/v%2B1?sig=x%2By" && r.RequestURI != "/v%2B1.mclpack":
			w.WriteHeader(http.StatusForbidden)
		case asked.Add(1) == 1:
			// The store is free while its fetch waits.
			bob.Run("add", "meanwhile", "Written during the fetch.")
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			http.ServeFile(w, r, filepath.Join(alice.Dir, "v1.mclpack"))
		}
	}))
	defer server.Close()
	bob.Run("fetch", server.URL+"/a%2Bb/v%2B1?sig=x%2By")
	bob.Run("status", "twin")
	bob.Run("status", "meanwhile")
	bob.Run("fetch", server.URL+"/v%2B1.mclpack")
}
