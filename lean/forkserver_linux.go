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

	mu      sync.Mutex // one order at a time
	control *net.UnixConn
}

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

func (s *forkServer) start(ctx context.Context) error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "control"), os.NewFile(uintptr(pair[1]), "control")
	defer closeAll(ours, theirs)
	conn, err := net.FileConn(ours)
	if err != nil {
		return err
	}
	s.control, _ = conn.(*net.UnixConn)

	cmd := s.launch.command(s.launch.scratch, s.sandbox.wrapper(s.launch)...)
	cmd.Env, cmd.ExtraFiles = append(cmd.Env, "MCL_FORK_SERVER=1"), []*os.File{theirs}
	// The server is confined too, since importing a module runs its code.
	if err := s.sendConfinement(s.launch.scratch, serverFilter(), nil); err != nil {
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

// sendConfinement sends an order with the rules that leave only scratch writable.
func (s *forkServer) sendConfinement(scratch string, filter []unix.SockFilter, stdio []*os.File) error {
	var head order
	copy(head.Scratch[:len(head.Scratch)-1], filepath.Base(scratch))
	var fds []int
	for _, f := range stdio {
		fds = append(fds, int(f.Fd()))
	}
	if s.sandbox.landlock > 0 {
		rules, err := s.sandbox.ruleset(s.launch, scratch)
		if err != nil {
			return fmt.Errorf("the sandbox could not be made: %w", err)
		}
		defer closeAll(rules)
		head.Landlocked, fds = 1, append(fds, int(rules.Fd()))
	}
	if !s.sandbox.seccomp {
		filter = nil
	}
	return s.send(head, filter, fds)
}

func (s *forkServer) send(head order, filter []unix.SockFilter, fds []int) error {
	packet, err := binary.Append(nil, binary.NativeEndian, head)
	if err != nil {
		return err
	}
	if packet, err = binary.Append(packet, binary.NativeEndian, filter); err != nil {
		return err
	}
	var rights []byte
	if len(fds) > 0 {
		rights = unix.UnixRights(fds...)
	}
	_, _, err = s.control.WriteMsgUnix(packet, rights, nil)
	return err
}

// ask sends one order and returns the server's answer. A server that fails to answer is asked no more.
func (s *forkServer) ask(send func() error) (int32, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var answer int32
	err := s.control.SetDeadline(time.Now().Add(time.Minute))
	if err == nil {
		err = send()
	}
	if err == nil {
		if err = binary.Read(s.control, binary.NativeEndian, &answer); err != nil {
			_ = s.control.Close()
		}
	}
	return answer, err
}

func (s *forkServer) fresh(context.Context) (*process, error) {
	p, ends, err := newProcess()
	if err != nil {
		return nil, err
	}
	var pid int32
	if p.scratch, err = os.MkdirTemp(s.launch.scratch, ""); err == nil {
		pid, err = s.ask(func() error { return s.sendConfinement(p.scratch, childFilter(), ends) })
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
		answer, err := s.ask(func() error { return s.send(order{Reap: pid}, nil, nil) })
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
	if s.control != nil {
		_ = s.control.Close()
	}
	if s.parent != nil {
		s.parent.stop()
	}
	removeScratch(s.launch.scratch)
}
