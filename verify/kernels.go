package verify

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A KernelFix is a Lean release that closed ways to prove False.
type KernelFix struct {
	Version string `json:"version"`
	// Issues are numbers in Lean's tracker.
	Issues []int `json:"issues"`
}

var kernelFixes = []KernelFix{
	{"4.20.0", []int{8060}},
	{"4.21.0", []int{8554}},
	{"4.32.1", []int{14484}},
	{"4.32.2", []int{14576}},
	{"4.33.0", []int{14613}},
	{"4.33.1", []int{14806, 14807, 14838}},
	{"4.34.1", []int{15241, 15288, 15289}},
}

// MissingFixes returns the known soundness fixes that a version of Lean lacks.
func MissingFixes(version string) []KernelFix {
	return slices.DeleteFunc(slices.Clone(kernelFixes), func(fix KernelFix) bool { return !olderThan(version, fix.Version) })
}

// KernelWarning describes the known soundness bugs of a version of Lean, or returns "".
func KernelWarning(version string) string {
	missing := MissingFixes(version)
	if len(missing) == 0 || version == "" {
		return ""
	}
	return fmt.Sprintf("Lean %s has known soundness bugs, fixed by %s", version, missing[len(missing)-1].Version)
}

// olderThan reports whether a version of Lean may lack something that other has.
// It counts a version that it cannot read as older than any.
func olderThan(version, other string) bool {
	a, ok := parseVersion(version)
	b, _ := parseVersion(other)
	// A release candidate is cut when the release before it comes out, so it lacks that one's
	// patches. A nightly build may be from before even that.
	if a[3] == 0 && a[0] == b[0] && a[1] == b[1]+1 && (b[2] > 0 || !strings.Contains(version, "-rc")) {
		return true
	}
	return !ok || slices.Compare(a[:], b[:]) < 0
}

// parseVersion puts a release candidate or nightly before its release.
func parseVersion(version string) (parts [4]int, ok bool) {
	numbers, _, prerelease := strings.Cut(strings.TrimPrefix(version, "v"), "-")
	fields := strings.Split(numbers, ".")
	if len(fields) < 2 || len(fields) > 3 {
		return parts, false
	}
	for i, field := range fields {
		n, err := strconv.Atoi(field)
		if err != nil {
			return parts, false
		}
		parts[i] = n
	}
	if !prerelease {
		parts[3] = 1
	}
	return parts, true
}
