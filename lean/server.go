package lean

import (
	"context"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/mathclaim/mcl/object"
)

// A role says whether a process may run submitted code.
type role string

const (
	// A worker elaborates one file and ends. What it says is a hint.
	worker role = "worker"
	// A checker runs no submitted or imported code, and serves many requests.
	checker role = "checker"
)

// A server keeps one set of imports loaded, and hands out processes that have them.
type server interface {
	// fresh returns a process that has served no request.
	fresh(ctx context.Context) (*process, error)
	memory() int64
	isolation() isolation
	close()
}

// An isolation is what confines a server's processes.
type isolation struct {
	name string
	full bool // no network, and no files beyond the environment and a scratch folder
}

// A launch is all that starting a helper takes.
type launch struct {
	helper  string
	env     Environment
	role    role
	header  string
	scratch string // the folder under which scratch folders are made
}

const (
	importTimeout = 15 * time.Minute
	threadStack   = 256 << 20
	leanThreads   = 2
)

// command prepares the helper with an environment that tells it nothing about the user.
func (l launch) command(dir string, wrapper ...string) *exec.Cmd {
	argv := append(wrapper[:len(wrapper):len(wrapper)], l.helper)
	cmd := exec.Command(argv[0], argv[1:]...) // It outlives the request that starts it.
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + l.env.Toolchain.bin(), "LEAN_SYSROOT=" + l.env.Toolchain.Root, "TMPDIR=.",
		"LEAN_NUM_THREADS=" + strconv.Itoa(leanThreads), "LEAN_STACK_SIZE_KB=" + strconv.Itoa(threadStack>>10),
	}
	if runtime.GOOS == "windows" {
		cmd.Env = append(cmd.Env, "TEMP="+dir, "TMP="+dir)
	}
	if l.role == checker {
		// Otherwise a panic would go on with a default value.
		cmd.Env = append(cmd.Env, "LEAN_ABORT_ON_PANIC=1")
	}
	return cmd
}

// start runs cmd in a process group of its own.
func start(cmd *exec.Cmd) (*process, error) {
	p, ends, err := newProcess()
	if err != nil {
		return nil, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = ends[0], ends[1], ends[2]
	detach(cmd)
	err = cmd.Start()
	closeAll(ends...)
	if err != nil {
		p.stop()
		return nil, object.Errorf(object.Unknown, string(object.ReasonUnavailable), "Lean does not start: %w", err).
			WithRemedy("delete %s, which is built again on the next use", filepath.Dir(cmd.Args[len(cmd.Args)-1]))
	}
	p.pid = cmd.Process.Pid
	p.kill = func() { killGroup(cmd.Process) }
	p.reap = func() (int, bool) {
		_ = cmd.Wait()
		return cmd.ProcessState.ExitCode(), !cmd.ProcessState.Exited()
	}
	return p, nil
}

// load has a started helper load its imports, and stops it if it cannot.
func (l launch) load(ctx context.Context, p *process) error {
	type root struct {
		Dir     string `json:"dir"`
		Trusted bool   `json:"trusted"`
	}
	path, err := l.env.searchPath()
	if err != nil {
		p.stop()
		return err
	}
	var roots []root
	for _, r := range path {
		roots = append(roots, root(r))
	}
	setup := struct {
		Role    role              `json:"role"`
		Header  string            `json:"header"`
		Roots   []root            `json:"roots"`
		Strays  []string          `json:"strays,omitempty"`
		Options []object.Property `json:"options,omitempty"`
	}{l.role, l.header, roots, l.env.strays(), l.env.Options}
	replied, err := p.exchange(ctx, Limits{Timeout: importTimeout, Memory: math.MaxInt64}, setup, new(struct{}))
	if err != nil {
		p.stop()
	}
	if r := (*refusal)(nil); !replied && errors.As(err, &r) {
		return refuse(object.ReasonUnavailable, "the imports do not load: %s", r.Detail)
	}
	return err
}

// A prestarter serves where there is no fork: it starts each process ahead of its use.
type prestarter struct {
	launch launch
	ctx    context.Context // ends when the server is closed
	cancel context.CancelFunc
	next   chan started
}

type started struct {
	process *process
	err     error
}

func newPrestarter(ctx context.Context, l launch) (server, error) {
	s := &prestarter{launch: l, next: make(chan started, 1)}
	s.ctx, s.cancel = context.WithCancel(ctx)
	first := s.start()
	if first.err != nil {
		s.cancel()
		return nil, first.err
	}
	s.next <- first
	return s, nil
}

func (s *prestarter) start() started {
	scratch, err := os.MkdirTemp(s.launch.scratch, "")
	if err != nil {
		return started{err: err}
	}
	p, err := start(s.launch.command(scratch))
	if err != nil {
		removeScratch(scratch)
		return started{err: err}
	}
	p.scratch = scratch
	if err := s.launch.load(s.ctx, p); err != nil {
		return started{err: err}
	}
	p.baseline = privateMemory(p.pid)
	return started{process: p}
}

func (s *prestarter) fresh(ctx context.Context) (*process, error) {
	select {
	case ready := <-s.next:
		go func() { s.next <- s.start() }()
		return ready.process, ready.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// memory is a guess at one waiting process, since these systems are not asked.
func (s *prestarter) memory() int64 { return 512 << 20 }

func (s *prestarter) isolation() isolation {
	return isolation{name: "separate process, with no sandbox"}
}

func (s *prestarter) close() {
	s.cancel()
	if ready := <-s.next; ready.process != nil {
		ready.process.stop()
	}
}
