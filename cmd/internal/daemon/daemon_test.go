package daemon

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/presence"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

type note struct {
	Name string `json:"name"`
}

type written struct {
	Entity   object.EntityID
	InDaemon bool
}

func init() {
	write := func(_ context.Context, s *porcelain.Session, in note) (out written, err error) {
		err = s.Write(func(w *work.Writer) error {
			claim, err := w.Put(work.Draft{Name: in.Name, Body: &object.Claim{Text: "words"}})
			out = written{claim.Entity, s.Host.Lasting}
			return err
		})
		return out, err
	}
	porcelain.Register(porcelain.Action{Name: "write", Needs: porcelain.Needs{Store: porcelain.Writes}}, write)
	porcelain.Register(porcelain.Action{Name: "write-here", Needs: porcelain.Needs{Store: porcelain.Writes, Terminal: true}}, write)
	porcelain.Register(porcelain.Action{Name: "echo", Needs: porcelain.Needs{Store: porcelain.Reads}},
		func(_ context.Context, s *porcelain.Session, _ struct{}) (porcelain.Streamed, error) {
			_, err := io.Copy(s.Stdout, s.Stdin)
			return porcelain.Streamed{Exit: 1}, err
		})
}

// serve runs a store's daemon in this process, where the race detector sees it.
func serve(t *testing.T) (workspace.Root, <-chan error) {
	sockets, err := os.MkdirTemp("", "mcl-")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("MCL_RUNTIME_DIR", sockets)
	root, err := workspace.Create(t.TempDir(), verify.DefaultPolicy())
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() {
		ended <- Serve(context.Background(), root)
		close(ended)
	}()
	t.Cleanup(func() {
		_, _ = Stop(context.Background(), root)
		<-ended
		_ = os.RemoveAll(sockets)
	})
	for status := (Status{}); !status.Running; time.Sleep(time.Millisecond) {
		if status, err = Inspect(t.Context(), root); err != nil || len(ended) > 0 {
			t.Fatal("the daemon did not start", err)
		}
	}
	return root, ended
}

func request(root workspace.Root, action string, input any) porcelain.Request {
	encoded, _ := json.Marshal(input)
	caller := work.Caller{Dir: string(root), Actor: object.Actor{Name: "alice"}, Environ: []string{"MCL_NO_DAEMON=1"}}
	return porcelain.Request{Caller: caller, Display: porcelain.Display{JSON: true}, Action: action, Input: encoded}
}

func TestClientsShareTheStore(t *testing.T) {
	root, _ := serve(t)
	results := make([]written, 24)
	var clients sync.WaitGroup
	for i := range results {
		clients.Go(func() {
			// Pairs of clients repeat one request under one key, and some need the store for themselves.
			asked := request(root, []string{"write", "write", "write-here"}[i/2%3], note{fmt.Sprint("claim", i/2)})
			asked.IdempotencyKey = fmt.Sprint("key", i/2)
			router := NewRouter()
			defer router.Close()
			reply, err := router.Dispatch(t.Context(), asked, porcelain.Streams{})
			if err != nil || json.Unmarshal(reply.JSON, &results[i]) != nil {
				t.Errorf("client %d: %v", i, err)
			}
		})
	}
	clients.Wait()
	entities := map[object.EntityID]bool{}
	for i, result := range results {
		if entities[result.Entity] = true; result != results[i^1] || result.InDaemon != (i/2%3 < 2) {
			t.Errorf("client %d got %+v, and its twin %+v", i, result, results[i^1])
		}
	}
	if len(entities) != len(results)/2 {
		t.Errorf("%d entities were written", len(entities))
	}
}

func TestStreamsAndErrorsCrossTheSocket(t *testing.T) {
	root, _ := serve(t)
	router := NewRouter()
	defer router.Close()
	sent := strings.Repeat("a line\n", 100_000)
	var received bytes.Buffer
	reply, err := router.Dispatch(t.Context(), request(root, "echo", struct{}{}), porcelain.Streams{Stdin: strings.NewReader(sent), Stdout: &received})
	if err != nil || reply.Exit != 1 || received.String() != sent {
		t.Errorf("exit %d, with %d of %d bytes (%v)", reply.Exit, received.Len(), len(sent), err)
	}
	_, err = router.Dispatch(t.Context(), request(root, "write", note{"two\nlines"}), porcelain.Streams{})
	if !object.HasCode(err, "invalid_name") || work.AsError(err).Class != object.BadInput {
		t.Errorf("got %#v", err)
	}
}

func TestDaemonStepsAsideForAnotherBuild(t *testing.T) {
	root, ended := serve(t)
	socket, _ := presence.SocketPath(root)
	conn, err := net.Dial("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	c := newConnection(conn)
	var answer frame
	if c.send(hello{Build: "another", Operation: opRun, Request: request(root, "write", note{"a"})}) != nil || c.decoder.Decode(&answer) != nil || !answer.OtherBuild {
		t.Fatalf("got %+v", answer)
	}
	if err := <-ended; err != nil {
		t.Error(err)
	}
}
