//go:build amd64 || arm64

package lean

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A forkServer is a helper that has loaded its imports and does nothing but fork.
type forkServer struct {
	launch  launch
	sandbox sandbox
	parent  *process
	size    atomic.Int64

	mu      sync.Mutex
	forkers []*forker // the first is the parent
	turn    int
}

// A forker is a process that takes one order at a time: the server's parent, or a twin that shares its memory.
type forker struct {
	sync.Mutex
	control *net.UnixConn
}

// twinOrder, in place of a child to reap, asks for another forker.
const twinOrder = -1

// An order is the head of a packet on the control socket; see helper/native.c.
type order struct {
	Reap       int32
	Landlocked int32
	Scratch    [24]byte
}

func newServer(ctx context.Context, l launch) (server, error) {
	return newForkServer(ctx, l, bestSandbox())
}

func newForkServer(ctx context.Context, l launch, box sandbox) (server, error) {
	scratch, err := os.MkdirTemp(l.scratch, "")
	if err != nil {
		return nil, err
	}
	l.scratch = scratch
	s := &forkServer{launch: l, sandbox: box}
	if err := s.start(ctx); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// newForker returns a forker, and the end of its control socket that its process is to have.
func newForker() (*forker, *os.File, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "control"), os.NewFile(uintptr(pair[1]), "control")
	defer closeAll(ours)
	conn, err := net.FileConn(ours)
	if err != nil {
		closeAll(theirs)
		return nil, nil, err
	}
	control, _ := conn.(*net.UnixConn)
	return &forker{control: control}, theirs, nil
}

func (s *forkServer) start(ctx context.Context) error {
	first, theirs, err := newForker()
	if err != nil {
		return err
	}
	defer closeAll(theirs)
	s.forkers = []*forker{first}

	cmd := s.launch.command(s.launch.scratch, s.sandbox.wrapper(s.launch)...)
	cmd.Env, cmd.ExtraFiles = append(cmd.Env, "MCL_FORK_SERVER=1"), []*os.File{theirs}
	// The server is confined too, since importing a module runs its code.
	confinement, err := s.confinement(s.launch.scratch, serverFilter(), nil)
	if err != nil {
		return err
	}
	defer confinement.close()
	if err := first.send(confinement); err != nil {
		return err
	}
	if s.parent, err = start(cmd); err != nil {
		return err
	}
	if err := s.launch.load(ctx, s.parent); err != nil {
		return err
	}
	s.size.Store(privateMemory(s.parent.pid))
	return nil
}

// A packet is an order with what comes with it.
type packet struct {
	order
	filter []unix.SockFilter
	files  []*os.File
	rules  *os.File
}

func (p packet) close() {
	if p.rules != nil {
		closeAll(p.rules)
	}
}

// confinement returns an order with the rules that leave only scratch writable.
func (s *forkServer) confinement(scratch string, filter []unix.SockFilter, stdio []*os.File) (p packet, err error) {
	copy(p.Scratch[:len(p.Scratch)-1], filepath.Base(scratch))
	if p.files = stdio; s.sandbox.landlock > 0 {
		if p.rules, err = s.sandbox.ruleset(s.launch, scratch); err != nil {
			return packet{}, fmt.Errorf("the sandbox could not be made: %w", err)
		}
		p.Landlocked, p.files = 1, append(slices.Clip(stdio), p.rules)
	}
	if s.sandbox.seccomp {
		p.filter = filter
	}
	return p, nil
}

func (f *forker) send(p packet) error {
	data, err := binary.Append(nil, binary.NativeEndian, p.order)
	if err != nil {
		return err
	}
	if data, err = binary.Append(data, binary.NativeEndian, p.filter); err != nil {
		return err
	}
	var fds []int
	for _, file := range p.files {
		fds = append(fds, int(file.Fd()))
	}
	var rights []byte
	if len(fds) > 0 {
		rights = unix.UnixRights(fds...)
	}
	_, _, err = f.control.WriteMsgUnix(data, rights, nil)
	return err
}

// ask sends one order to a forker that the caller has locked, and unlocks it. One that fails to answer is asked no more.
func (f *forker) ask(p packet) (answer int32, err error) {
	defer f.Unlock()
	if err = f.control.SetDeadline(time.Now().Add(time.Minute)); err == nil {
		err = f.send(p)
	}
	if err == nil {
		if err = binary.Read(f.control, binary.NativeEndian, &answer); err != nil {
			_ = f.control.Close()
		}
	}
	return answer, err
}

// lockForker returns a forker that is free. If there is none, it adds one, up to one for each core.
func (s *forkServer) lockForker() (*forker, error) {
	s.mu.Lock()
	for _, f := range s.forkers {
		if f.TryLock() {
			s.mu.Unlock()
			return f, nil
		}
	}
	s.turn++
	busy := s.forkers[s.turn%len(s.forkers)]
	if len(s.forkers) >= max(runtime.GOMAXPROCS(0), 2) {
		s.mu.Unlock()
		busy.Lock()
		return busy, nil
	}
	twin, theirs, err := newForker()
	if err != nil {
		s.mu.Unlock()
		return nil, err
	}
	// If no twin comes to hold this end, the first order to it fails.
	defer closeAll(theirs)
	twin.Lock()
	s.forkers = append(s.forkers, twin)
	s.mu.Unlock()
	busy.Lock()
	_, _ = busy.ask(packet{order: order{Reap: twinOrder}, files: []*os.File{theirs}})
	return twin, nil
}

// fork has a forker make a confined child, which only that one can collect.
func (s *forkServer) fork(scratch string, stdio []*os.File) (*forker, int32, error) {
	confinement, err := s.confinement(scratch, childFilter(), stdio)
	if err != nil {
		return nil, 0, err
	}
	defer confinement.close()
	f, err := s.lockForker()
	if err != nil {
		return nil, 0, err
	}
	pid, err := f.ask(confinement)
	return f, pid, err
}

func (s *forkServer) fresh(context.Context) (*process, error) {
	p, ends, err := newProcess()
	if err != nil {
		return nil, err
	}
	var f *forker
	var pid int32
	if p.scratch, err = os.MkdirTemp(s.launch.scratch, ""); err == nil {
		f, pid, err = s.fork(p.scratch, ends)
	}
	closeAll(ends...)
	if err == nil && !s.isChild(int(pid)) {
		err = errors.New("it could not fork")
	}
	if err != nil {
		p.stop()
		return nil, fmt.Errorf("the process that holds Lean's imports failed: %w", err)
	}
	p.pid, p.baseline = int(pid), privateMemory(int(pid))
	s.size.Store(max(s.size.Load(), p.baseline))
	p.kill = func() {
		// The server collects a child only when told to. If the server has died, the number may be a stranger's by now.
		if _, err := unix.Getsid(p.pid); err != nil || s.isChild(p.pid) {
			_ = unix.Kill(-p.pid, unix.SIGKILL)
		}
	}
	p.reap = func() (int, bool) {
		f.Lock()
		answer, err := f.ask(packet{order: order{Reap: pid}})
		status := syscall.WaitStatus(answer)
		return status.ExitStatus(), err != nil || !status.Exited()
	}
	return p, nil
}

// isChild keeps a server whose imports ran hostile code from aiming our signals at a stranger.
func (s *forkServer) isChild(pid int) bool {
	session, err := unix.Getsid(pid)
	return pid > 1 && err == nil && session == s.parent.pid
}

func (s *forkServer) memory() int64 { return s.size.Load() }

func (s *forkServer) isolation() isolation { return s.sandbox.isolation() }

func (s *forkServer) close() {
	for _, f := range s.forkers {
		_ = f.control.Close()
	}
	if s.parent != nil {
		s.parent.stop()
	}
	removeScratch(s.launch.scratch)
}
