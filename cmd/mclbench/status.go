package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/mathclaim/mcl/object"
)

func init() { benchmarks["status"] = benchStatus }

// benchStatus times the commands that need every claim's status, and those on a claim that has much about it.
// The baseline is the program that -before names, on a store of its own.
func benchStatus(b *bench) error {
	if err := writeImportTable(b.path("claims.csv"), b.size(30_000), b.size(10_000)); err != nil {
		return err
	}
	s := &steps{bench: b}
	for store, program := range map[string]string{"store": "mcl", "before": b.before} {
		if program != "" {
			s.cost("", program, "init", store)
			s.cost("", program, "-C", store, "import", "claims", b.path("claims.csv"))
			s.cost("", program, "-C", store, "search", "remainder") // which builds the text index
		}
	}
	for _, command := range []string{"stats", "list", "gate", "graph frontier", "context residue-0"} {
		args := append([]string{"-C", "store"}, strings.Fields(command)...)
		first := s.cost("", "mcl", args...).wall
		samples := make([]time.Duration, 3)
		for i := range samples {
			s.cost("", "mcl", "-C", "store", "add", fmt.Sprint(strings.Fields(command)[0], i), "One more claim.")
			samples[i] = s.cost("", "mcl", args...).wall
		}
		later := percentile(samples, 0.5)
		if note(command, "%s at first, then %s after each new claim", round(first), round(later)); b.before != "" && s.err == nil {
			args[1] = "before"
			atLeast(command+", against before", later, s.typical(3, "", b.before, args...), map[bool]float64{false: 8, true: 10}[args[2] == "context"])
		}
	}
	return cmp.Or(s.err, b.benchAttempts())
}

// benchAttempts times, in turns, a wrong proof of a new claim and of one that has had many.
func (b *bench) benchAttempts() error {
	const samples = 21
	attempts, tried := b.size(2000), 0
	fail := func(claim string) (time.Duration, error) {
		tried++
		command := b.command("mcl", "-C", "attempts", "check", claim, "--by", fmt.Sprint("exact wrong_", tried))
		started := time.Now()
		if output, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != int(object.No) {
			return 0, fmt.Errorf("a wrong proof gave %s", output)
		}
		return time.Since(started), nil
	}
	_, err := b.run("mcl", "init", "attempts")
	for i := 0; i <= samples && err == nil; i++ {
		if err = os.WriteFile(b.path("S.lean"), fmt.Appendf(nil, "theorem t (n : Nat) : n + %d = %[1]d + n := sorry\n", i), 0o600); err == nil {
			_, err = b.run("mcl", "-C", "attempts", "add", fmt.Sprint("c", i), fmt.Sprint("Adding ", i, " commutes."), "--lean", b.path("S.lean"))
		}
	}
	for i := 0; i < attempts && err == nil; i++ {
		_, err = fail("c0")
	}
	var first, late [samples]time.Duration
	for i := 0; i < samples && err == nil; i++ {
		if first[i], err = fail(fmt.Sprint("c", i+1)); err == nil {
			late[i], err = fail("c0")
		}
	}
	if err == nil {
		atMost(fmt.Sprintf("a check after %d attempts / the first", attempts), percentile(late[:], 0.5), percentile(first[:], 0.5), 1.5)
	}
	return err
}
