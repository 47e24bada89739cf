package golden

import (
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/mathclaim/mcl/cmd/internal/workspace"
)

// steps are the system calls by which a change to a store takes effect.
var steps = []uint64{unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_MKDIRAT, unix.SYS_FSYNC, unix.SYS_FDATASYNC}

func isEnteringStep(thread int) bool {
	var info struct {
		op     uint8
		_      [23]byte
		number uint64
	}
	_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread), unsafe.Sizeof(info), uintptr(unsafe.Pointer(&info)), 0, 0)
	return errno == 0 && info.op == unix.PTRACE_SYSCALL_INFO_ENTRY && slices.Contains(steps, info.number)
}

// killAt traces a command and kills it just before its nth step. It returns false if there were fewer.
func killAt(t *testing.T, command *exec.Cmd, n int) bool {
	runtime.LockOSThread() // only the thread that started the command may trace it
	defer runtime.UnlockOSThread()
	command.SysProcAttr = &syscall.SysProcAttr{Ptrace: true, Setpgid: true}
	must(t, command.Start())
	defer func() { _ = command.Process.Release() }()
	pid := command.Process.Pid
	for {
		var status unix.WaitStatus
		thread, err := unix.Wait4(-pid, &status, unix.WALL, nil)
		must(t, err)
		signal := status.StopSignal()
		switch {
		case !status.Stopped() && thread == pid:
			if status.ExitStatus() > 0 {
				t.Fatalf("%s exited %d", command, status.ExitStatus())
			}
			return status.Signaled()
		case signal == unix.SIGTRAP|0x80 && isEnteringStep(thread):
			if n--; n == 0 {
				must(t, unix.Kill(pid, unix.SIGKILL))
			}
		case signal == unix.SIGTRAP:
			_ = unix.PtraceSetOptions(thread, unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_EXITKILL)
		}
		if signal&^0x80 == unix.SIGTRAP || signal == unix.SIGSTOP {
			signal = 0
		}
		_ = unix.PtraceSyscall(thread, int(signal)) // the thread may have ended
	}
}

func TestAnUpgradeSurvivesAKillAtEachStep(t *testing.T) {
	for _, args := range [][]string{{"migrate"}, {"add", "later", "Written by the new format."}} {
		t.Run(args[0], func(t *testing.T) {
			t.Parallel()
			formats := map[int]int{}
			for step, killed := 1, true; killed; step++ {
				user := format1.unpack(t)
				user.Env = append(user.Env, "MCL_NO_DAEMON=1")
				killed = killAt(t, user.Command(args...), step)
				number, err := workspace.Root(user.Dir).Format()
				if err != nil {
					t.Fatalf("killed at step %d: %v", step, err)
				}
				formats[number]++
				if listed := user.Run("list"); strings.Contains(listed, "later") && number == 1 {
					t.Errorf("killed at step %d: a store of format 1 holds a write of format 2", step)
				}
				user.Run(args...)
				user.Run("fsck")
				expectStatuses(t, user, ".", format1.settled)
				if number, _ = workspace.Root(user.Dir).Format(); number != workspace.Format {
					t.Fatalf("killed at step %d: a second try left format %d", step, number)
				}
			}
			t.Log("stores left in each format:", formats)
			if formats[1] < 5 || formats[workspace.Format] == 0 {
				t.Errorf("the kills did not span the upgrade: %v", formats)
			}
		})
	}
}
