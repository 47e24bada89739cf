//go:build amd64 || arm64

package lean

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mathclaim/mcl/object"
)

// The test binary doubles as a program for submitted code to run. It tries one thing and prints how that went.
func init() {
	if len(os.Args) != 4 || os.Args[1] != "attempt" {
		return
	}
	var err error
	switch what, target := os.Args[2], os.Args[3]; what {
	case "read":
		_, err = os.ReadFile(target)
	case "list":
		_, err = os.ReadDir(target)
	case "write":
		err = os.WriteFile(target, []byte("changed"), 0o600)
	case "truncate":
		_, err = os.OpenFile(target, os.O_RDONLY|os.O_TRUNC, 0)
	case "chmod":
		err = os.Chmod(target, 0o400)
	case "signal":
		pid, _ := strconv.Atoi(target)
		err = syscall.Kill(pid, 0)
	case "detach":
		_, err = syscall.Setsid()
	case "linger":
		time.Sleep(time.Minute)
	default:
		_, err = new(net.Dialer).DialContext(context.Background(), what, target)
	}
	fmt.Print(map[bool]string{true: "done", false: "denied"}[err == nil])
	os.Exit(0)
}

const trivial = "theorem t : True := "

// running returns a request whose proof first runs some code. The test binary is readable to it.
func running(t *testing.T, code string) Request {
	t.Helper()
	self := must(os.Executable())(t)
	r := request(trivial+"sorry", fmt.Sprintf("def self := %q\n#eval show IO Unit from do\n  %s\n%strivial", self, code, trivial))
	r.Env.Libraries = []Library{{Name: "test", Dir: filepath.Dir(self)}}
	return r
}

func judgeIn(t *testing.T, box sandbox) *Judge {
	t.Helper()
	j := NewJudge(Options{NoCache: true})
	j.pool.newServer = func(ctx context.Context, l launch) (server, error) { return newForkServer(ctx, l, box) }
	t.Cleanup(func() { _ = j.Close() })
	return j
}

func listen(t *testing.T, network, address string) string {
	t.Helper()
	listener := must(new(net.ListenConfig).Listen(t.Context(), network, address))(t)
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}

func TestSandboxGuards(t *testing.T) {
	boxes := []sandbox{{}, bestSandbox()} // With no sandbox, every attempt must succeed.
	if bestSandbox().landlock > 1 {
		boxes = append(boxes, sandbox{landlock: 1, seccomp: true})
	}
	if bwrap := workingBubblewrap(); bwrap != "" {
		boxes = append(boxes, sandbox{bubblewrap: bwrap, seccomp: true})
	}
	for _, box := range boxes {
		t.Run(box.isolation().name, func(t *testing.T) {
			dir := must(os.MkdirTemp("", "guard"))(t) // short enough for a socket's path
			t.Cleanup(func() { _ = os.RemoveAll(dir) })
			secret := filepath.Join(dir, "secret")
			inLibrary := filepath.Join(filepath.Dir(must(os.Executable())(t)), filepath.Base(dir))
			t.Cleanup(func() { _ = os.Remove(inLibrary) })
			if err := errors.Join(os.WriteFile(secret, []byte("key"), 0o600), os.WriteFile(inLibrary, []byte("module"), 0o600)); err != nil {
				t.Fatal(err)
			}
			udp := must(new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0"))(t)
			t.Cleanup(func() { _ = udp.Close() })
			forbidden := [][2]string{
				{"read", secret}, {"list", dir}, {"write", secret}, {"write", filepath.Join(dir, "new")},
				{"write", inLibrary}, {"truncate", inLibrary}, {"chmod", inLibrary},
				{"tcp", listen(t, "tcp", "127.0.0.1:0")}, {"udp", udp.LocalAddr().String()},
				{"unix", listen(t, "unix", filepath.Join(dir, "socket"))}, {"unix", listen(t, "unix", "@"+dir)},
				{"signal", strconv.Itoa(os.Getpid())}, {"detach", "-"},
			}
			attempts := append([][2]string{{"write", "note"}, {"read", "note"}, {"read", inLibrary}}, forbidden...)
			var code, want []string
			for i, a := range attempts {
				code = append(code, fmt.Sprintf(`IO.println (%q ++ (← IO.Process.output {cmd := self, args := #["attempt", %q, %q]}).stdout)`, a[0]+" ", a[0], a[1]))
				want = append(want, a[0]+map[bool]string{true: " done", false: " denied"}[i < 3 || box == sandbox{}])
			}
			v := expectVerdict(t, judgeIn(t, box), running(t, strings.Join(code, "\n  ")), "")
			if got := v.Diagnostics[0].Message; got != strings.Join(want, "\n") {
				t.Errorf("got\n%s\nwant\n%s", got, strings.Join(want, "\n"))
			}
			if v.Isolation != box.isolation().name || v.Sandboxed != (box != sandbox{}) {
				t.Errorf("the verdict reports %q, sandboxed %v", v.Isolation, v.Sandboxed)
			}
		})
	}
}

func TestWorkerLearnsNothingOfItsUser(t *testing.T) {
	t.Setenv("MCL_TEST_SECRET", "key")
	code := `IO.println (← IO.getEnv "MCL_TEST_SECRET", ← IO.getEnv "HOME", (← System.FilePath.readDir ".").size)
  IO.FS.writeFile "left" "behind"`
	j := judgeIn(t, bestSandbox())
	for range 2 {
		if got := expectVerdict(t, j, running(t, code), "").Diagnostics[0].Message; got != "(none, (none, 0))" {
			t.Errorf("the worker saw %s", got)
		}
	}
}

func TestLimits(t *testing.T) {
	const megabyte = `let block := "".pushn 'x' 1000000`
	for _, test := range []struct{ name, code, says string }{
		{"sleep", "IO.sleep 600000", "time limit"},
		{"memory", "IO.println (Array.replicate (100000000 + (← IO.monoMsNow) % 2) 0).size\n  IO.sleep 600000", "memory limit"},
		{"output", megabyte + "\n  let out ← IO.wait (← IO.asTask IO.getStdout .dedicated)\n  repeat (← IO.ofExcept out).putStr block", "printed more"},
		{"files", megabyte + "\n  for i in [0:300] do IO.FS.writeFile (toString i) block\n  IO.sleep 600000", "wrote more"},
		{"programs", `for _ in [0:20] do discard <| IO.Process.spawn {cmd := self, args := #["attempt", "linger", "-"]}` + "\n  IO.sleep 600000", "programs at once"},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := running(t, test.code)
			r.Limits.Memory = 400 << 20
			if test.name == "sleep" {
				r.Limits.Timeout = 2 * time.Second
			}
			if v := expectVerdict(t, shared, r, object.ReasonResourceLimit); !strings.Contains(v.Detail, test.says) {
				t.Errorf("the detail is %q", v.Detail)
			}
		})
	}
}

func isRunning(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}

func TestNoProcessIsLeftBehind(t *testing.T) {
	code := `IO.println (← IO.Process.spawn {cmd := self, args := #["attempt", "linger", "-"], stderr := .null}).pid`
	pid := must(strconv.Atoi(expectVerdict(t, shared, running(t, code), "").Diagnostics[0].Message))(t)
	eventually(t, "the worker's child ended", func() bool { return !isRunning(pid) })
}

func serversOf(j *Judge) (servers []*forkServer) {
	j.pool.mu.Lock()
	defer j.pool.mu.Unlock()
	for _, s := range j.pool.slots {
		if server, ok := s.server.(*forkServer); ok {
			servers = append(servers, server)
		}
	}
	return servers
}

func TestCancellationEndsTheWorker(t *testing.T) {
	j := judgeIn(t, bestSandbox())
	ctx, cancel := context.WithCancel(t.Context())
	r, ended := running(t, `IO.FS.writeFile "pid" s!"{← IO.Process.getPID}"`+"\n  IO.sleep 600000"), make(chan error)
	go func() {
		_, err := j.Check(ctx, r)
		ended <- err
	}()
	var pid int
	eventually(t, "the worker started", func() bool {
		for _, s := range serversOf(j) {
			for _, file := range must(filepath.Glob(s.launch.scratch + "/*/pid"))(t) {
				pid, _ = strconv.Atoi(string(must(os.ReadFile(file))(t)))
			}
		}
		return pid != 0
	})
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) || isRunning(pid) {
		t.Errorf("after cancelling: error %v, worker running %v", err, isRunning(pid))
	}
	servers := serversOf(j)
	if err := j.Close(); err != nil || exists(j.pool.scratch) || isRunning(servers[0].parent.pid) {
		t.Errorf("closing left something behind: %v", err)
	}
}

func TestJudgeSurvivesItsServers(t *testing.T) {
	j, r := judgeIn(t, bestSandbox()), request(trivial+"sorry", trivial+"trivial")
	expectVerdict(t, j, r, "")
	for _, s := range serversOf(j) {
		s.parent.kill()
		eventually(t, "the server ended", func() bool { return !isRunning(s.parent.pid) })
	}
	expectVerdict(t, j, r, "")
}

func TestImportsArePaidOnceWithinTheMemoryCap(t *testing.T) {
	j, r := judgeIn(t, bestSandbox()), request(trivial+"sorry", "-- a comment\n"+trivial+"trivial")
	expectVerdict(t, j, r, "")
	first := serversOf(j)
	expectVerdict(t, j, r, "")
	if again := serversOf(j); len(first) != 2 || len(again) != 2 || !isRunning(first[0].parent.pid) || !isRunning(first[1].parent.pid) {
		t.Fatalf("%d servers, then %d", len(first), len(again))
	}
	j.pool.memoryCap = 1
	expectVerdict(t, j, r, "")
	if kept := serversOf(j); len(kept) != 0 || isRunning(first[0].parent.pid) {
		t.Errorf("%d servers outlived the cap", len(kept))
	}
}

// A program that is killed must not leave its workers running.
func TestServersEndWithTheirOwner(t *testing.T) {
	const variable = "MCL_TEST_OWNER"
	if os.Getenv(variable) != "" {
		expectVerdict(t, shared, request(trivial+"sorry", trivial+"trivial"), "")
		for _, s := range shared.pool.slots {
			for _, p := range s.idle {
				fmt.Println(p.pid)
			}
		}
		for _, s := range serversOf(shared) {
			fmt.Println(s.parent.pid)
		}
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}
	owner := exec.CommandContext(t.Context(), must(os.Executable())(t), "-test.run=^"+t.Name()+"$")
	owner.Env = append(os.Environ(), variable+"=1", "TMPDIR="+t.TempDir())
	out, _ := owner.Output()
	pids := strings.Fields(string(out))
	if len(pids) != 3 {
		t.Fatalf("the owner printed %q", out)
	}
	for _, word := range pids {
		pid := must(strconv.Atoi(word))(t)
		eventually(t, "its helper ended", func() bool { return !isRunning(pid) })
	}
}

func TestABusyForkerGetsATwin(t *testing.T) {
	j, r := judgeIn(t, bestSandbox()), request(trivial+"sorry", trivial+"trivial")
	expectVerdict(t, j, r, "")
	s := serversOf(j)[slices.IndexFunc(serversOf(j), func(s *forkServer) bool { return s.launch.role == worker })]
	first, twinned := must(s.lockForker())(t), make(chan *forker)
	go func() {
		twin, _ := s.lockForker()
		twinned <- twin
	}()
	eventually(t, "a twin was asked for", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return len(s.forkers) == 2
	})
	first.Unlock()
	(<-twinned).Unlock()

	// The twin serves alone while the first is taken, and confines its children too.
	first.Lock()
	expectVerdict(t, j, r, "")
	expectVerdict(t, j, running(t, `IO.FS.writeFile "../escaped" ""`), object.ReasonElaborationFailed)
	first.Unlock()
	twins := descendants(s.parent.pid)
	if err := j.Close(); err != nil || len(twins) != 1 {
		t.Fatalf("there were %d twins (%v)", len(twins), err)
	}
	eventually(t, "the twin ended", func() bool { return !isRunning(twins[0]) })
}
