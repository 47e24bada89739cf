package lean

import "golang.org/x/sys/unix"

const auditArchitecture = unix.AUDIT_ARCH_AARCH64

var (
	legacyCalls        []uint32
	legacyGuardedCalls []guardedCall
)
