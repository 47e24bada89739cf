//go:build amd64 || arm64

package lean

import (
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// harmlessCalls reach nothing but the process itself and the files that the
// sandbox opens to it. Every call not listed fails: among them all that make
// sockets, send signals, trace, leave the process group or change a file's mode.
var harmlessCalls = []uint32{
	unix.SYS_FUTEX, unix.SYS_READ, unix.SYS_WRITE, unix.SYS_READV, unix.SYS_WRITEV, unix.SYS_PREAD64, unix.SYS_PWRITE64,
	unix.SYS_MMAP, unix.SYS_MUNMAP, unix.SYS_MREMAP, unix.SYS_MPROTECT, unix.SYS_MADVISE, unix.SYS_BRK,
	unix.SYS_CLOSE, unix.SYS_CLOSE_RANGE, unix.SYS_LSEEK, unix.SYS_DUP, unix.SYS_DUP3, unix.SYS_PIPE2,
	unix.SYS_FSTAT, unix.SYS_NEWFSTATAT, unix.SYS_STATX, unix.SYS_GETDENTS64, unix.SYS_READLINKAT,
	unix.SYS_FACCESSAT, unix.SYS_FACCESSAT2, unix.SYS_GETCWD, unix.SYS_CHDIR, unix.SYS_MKDIRAT, unix.SYS_UNLINKAT,
	unix.SYS_RENAMEAT, unix.SYS_FTRUNCATE, unix.SYS_FSYNC, unix.SYS_FDATASYNC,
	unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP, unix.SYS_CLOCK_GETTIME, unix.SYS_CLOCK_GETRES, unix.SYS_GETTIMEOFDAY,
	unix.SYS_SETITIMER, unix.SYS_TIMES, unix.SYS_GETRUSAGE, unix.SYS_GETRLIMIT, unix.SYS_GETRANDOM, unix.SYS_GETCPU,
	unix.SYS_SCHED_YIELD, unix.SYS_SCHED_GETAFFINITY, unix.SYS_UNAME, unix.SYS_SYSINFO,
	unix.SYS_GETPID, unix.SYS_GETPPID, unix.SYS_GETTID, unix.SYS_GETUID, unix.SYS_GETEUID, unix.SYS_GETGID, unix.SYS_GETEGID,
	unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_SIGALTSTACK, unix.SYS_RESTART_SYSCALL,
	unix.SYS_SET_TID_ADDRESS, unix.SYS_SET_ROBUST_LIST, unix.SYS_RSEQ,
	unix.SYS_EXECVE, unix.SYS_WAIT4, unix.SYS_WAITID, unix.SYS_EXIT, unix.SYS_EXIT_GROUP,
	unix.SYS_PPOLL, unix.SYS_PSELECT6, unix.SYS_EPOLL_CREATE1, unix.SYS_EPOLL_CTL, unix.SYS_EPOLL_PWAIT, unix.SYS_EVENTFD2,
}

// A guardedCall is allowed or denied by the low half of one argument.
type guardedCall struct {
	call, argument, mask uint32
	values               []uint32
	denied               bool // whether values are the denied ones
}

// opening denies truncating a file opened for reading, which Landlock did not govern at first.
func opening(call, flags uint32) guardedCall {
	return guardedCall{call, flags, unix.O_ACCMODE | unix.O_TRUNC, []uint32{unix.O_TRUNC, unix.O_ACCMODE | unix.O_TRUNC}, true}
}

const (
	wholeArgument = ^uint32(0)
	escapingFlags = unix.CLONE_PARENT | unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
		unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP
	ioctlBytesWaiting, ioctlNonBlocking, ioctlCloseOnExec = 0x541B, 0x5421, 0x5451
)

var guardedCalls = []guardedCall{
	opening(unix.SYS_OPENAT, 2),
	{unix.SYS_CLONE, 0, escapingFlags, []uint32{0}, false},
	{unix.SYS_PRLIMIT64, 0, wholeArgument, []uint32{0}, false},
	{unix.SYS_IOCTL, 1, wholeArgument, []uint32{unix.TCGETS, ioctlBytesWaiting, ioctlNonBlocking, ioctlCloseOnExec}, false},
	{unix.SYS_FCNTL, 1, wholeArgument, []uint32{unix.F_GETFD, unix.F_SETFD, unix.F_GETFL, unix.F_SETFL, unix.F_DUPFD, unix.F_DUPFD_CLOEXEC}, false},
}

var (
	childFilter = sync.OnceValue(func() []unix.SockFilter { return filterAllowing() })
	// A fork server also takes orders, confines its children and ends them.
	serverFilter = sync.OnceValue(func() []unix.SockFilter {
		return filterAllowing(unix.SYS_RECVMSG, unix.SYS_SETPGID, unix.SYS_KILL, unix.SYS_PRCTL, unix.SYS_LANDLOCK_RESTRICT_SELF)
	})
)

// filterAllowing compiles the allowlist, with these further calls, to a seccomp program.
func filterAllowing(further ...uint32) []unix.SockFilter {
	const callAt, architectureAt, argumentsAt = 0, 4, 16
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	skipUnless := func(value uint32, count int) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: uint8(count)}
	}
	allow := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}
	// On ENOSYS, libc falls back from newer calls to the listed ones.
	deny := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}

	program := []unix.SockFilter{
		load(architectureAt), {Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: auditArchitecture, Jt: 1}, deny, load(callAt),
	}
	for _, call := range slices.Concat(harmlessCalls, legacyCalls, further) {
		program = append(program, skipUnless(call, 1), allow)
	}
	for _, g := range slices.Concat(guardedCalls, legacyGuardedCalls) {
		listed, otherwise := allow, deny
		if g.denied {
			listed, otherwise = deny, allow
		}
		rule := []unix.SockFilter{load(argumentsAt + 8*g.argument), {Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: g.mask}}
		for _, value := range g.values {
			rule = append(rule, skipUnless(value, 1), listed)
		}
		rule = append(rule, otherwise)
		program = append(append(program, skipUnless(g.call, len(rule))), rule...)
	}
	return append(program, deny)
}
