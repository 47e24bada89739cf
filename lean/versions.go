package lean

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// The helper is written for the versions from oldestVersion to newestVersion, and has been run on testedVersion alone.
const (
	oldestVersion = "4.26"
	newestVersion = "4.36"
	// testedVersion is what [Install] provides when no project asks for another.
	testedVersion = "4.33.0"
)

// codeLeanTooOld means that this Lean lacks what the checker is written with.
const codeLeanTooOld = "lean_too_old"

var (
	releaseNumber = regexp.MustCompile(`^4\.\d+\.\d+$`)
	numbered      = regexp.MustCompile(`^\d+\.\d+`)
	digits        = regexp.MustCompile(`\d+`)
)

func numbersIn(text string) (numbers []int) {
	for _, word := range digits.FindAllString(text, -1) {
		n, _ := strconv.Atoi(word) // One that is too large becomes the largest.
		numbers = append(numbers, n)
	}
	return numbers
}

// versionOf turns "leanprover/lean4:v4.33.0" into "4.33.0". It leaves a channel or a linked name as it is.
func versionOf(name string) string {
	if name == "" {
		return testedVersion
	}
	release := name[strings.LastIndex(name, ":")+1:]
	if version := strings.TrimPrefix(release, "v"); numbered.MatchString(version) {
		return version
	}
	return release
}

// refuseOld refuses a version for which the helper cannot be built. A newer one than it was written for is tried.
func refuseOld(version string) error {
	if !numbered.MatchString(version) || slices.Compare(numbersIn(numbered.FindString(version)), numbersIn(oldestVersion)) >= 0 {
		return nil
	}
	return object.Errorf(object.Unknown, codeLeanTooOld, "Lean %s is too old: mcl is written for Lean %s to %s", version, oldestVersion, newestVersion).
		WithRemedy("move the project to a newer Lean, or set MCL_LEAN to one; `mcl toolchain install %s` installs the one that is tested", testedVersion)
}
