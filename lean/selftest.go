package lean

import (
	"context"
	"os"

	"github.com/mathclaim/mcl/object"
)

// codeSelfTestFailed means that this Lean failed the judge's self-test, so it may issue no evidence.
const codeSelfTestFailed = "self_test_failed"

const (
	selfTestDefinition = "def double (n : Nat) : Nat := n + n\n"
	selfTestTheorem    = "theorem double_eq (n : Nat) : double n = 2 * n := "
	selfTestProof      = selfTestDefinition + selfTestTheorem + "(Nat.two_mul n).symm"
)

// selfTests are one right proof and the wrong ones that compile.
var selfTests = []struct {
	proof  string
	reason object.Reason
}{
	{selfTestProof, ""},
	{selfTestDefinition + selfTestTheorem + "sorry", object.ReasonSorry},
	{"axiom given : False\n" + selfTestDefinition + selfTestTheorem + "given.elim", object.ReasonForbiddenAxiom},
	{"def double (n : Nat) : Nat := 2 * n\n" + selfTestTheorem + "rfl", object.ReasonStatementMismatch},
	{selfTestDefinition + "unsafe def double_eq (n : Nat) : double n = 2 * n := double_eq n", object.ReasonUnsafeDeclaration},
}

// illTypedTerms offer True.intro as a proof of False, which only the kernel can refuse.
const illTypedTerms = `{"meta":{"imports":["Init"]}}
{"str":{"pre":0,"str":"False"},"in":1}
{"str":{"pre":0,"str":"True"},"in":2}
{"str":{"pre":2,"str":"intro"},"in":3}
{"str":{"pre":0,"str":"wrong"},"in":4}
{"const":{"name":1,"us":[]},"ie":0}
{"const":{"name":3,"us":[]},"ie":1}
{"thm":{"name":4,"levelParams":[],"type":0,"value":1,"all":[4]}}
`

// SelfTest shows that the judge, on this toolchain, accepts a right proof and
// rejects several wrong ones. Call it before recording a verdict as evidence.
// A pass is remembered beside the built helper, so only the first call takes time.
func (j *Judge) SelfTest(ctx context.Context, toolchain Toolchain) error {
	helper, err := j.helper(ctx, toolchain, j.options.Progress)
	if err != nil {
		return err
	}
	mark := helper + ".passed"
	if exists(mark) {
		return nil
	}
	if err := j.runSelfTest(ctx, toolchain); err != nil {
		return err
	}
	_ = os.WriteFile(mark, nil, 0o600) // Without the mark, the test runs again.
	return nil
}

func (j *Judge) runSelfTest(ctx context.Context, toolchain Toolchain) error {
	env := Environment{Toolchain: toolchain}
	statement := []byte(selfTestDefinition + selfTestTheorem + "sorry")
	axioms := []object.Axiom{{Name: "propext"}}
	for _, test := range selfTests {
		v, err := j.Check(ctx, Request{Env: env, Statement: statement, Proof: []byte(test.proof), Axioms: axioms})
		if err := expect(toolchain, v, err, test.reason); err != nil {
			return err
		}
	}
	v, err := j.Replay(ctx, Replay{Env: env, Terms: []byte(illTypedTerms), Theorem: "wrong"})
	return expect(toolchain, v, err, object.ReasonKernelRejected)
}

func expect(toolchain Toolchain, v Verdict, err error, reason object.Reason) error {
	if err != nil || v.Reason == reason && (v.Outcome == object.Accepted) == (reason == "") {
		return err
	}
	return object.Errorf(object.Unknown, codeSelfTestFailed, "Lean %s failed the judge's self-test, so it may issue no evidence: expected %q, got %s %q %s",
		toolchain.Version, reason, v.Outcome, v.Reason, v.Detail).WithRemedy("use Lean %s, which the judge is tested with", testedVersion)
}
