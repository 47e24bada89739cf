package lean

import (
	"cmp"
	"context"
	"errors"

	"github.com/mathclaim/mcl/lean/kernel"
	"github.com/mathclaim/mcl/object"
)

// MeaningHash returns the meaning hash of a statement, from its terms, theorem and hash. It
// is empty if there is none, as with a Lean whose built modules cannot be read
// here; the statement is then the same only as those with its statement hash.
func (j *Judge) MeaningHash(ctx context.Context, env Environment, s Statement, limits Limits) (string, error) {
	meaning, _ := j.meaningOf(ctx, env, s, limits)
	return meaning, ctx.Err()
}

var errOtherHash = errors.New("the two kernels give it different statement hashes")

// meaningOf takes terms that Lean's checker has accepted, with the hash that it gave them.
func (j *Judge) meaningOf(ctx context.Context, env Environment, s Statement, limits Limits) (string, error) {
	states, _, err := j.hashes(ctx, env, s.Terms, s.Theorem, limits)
	// The statement hash covers all that the meaning hash reads. So if it is
	// Lean's, the terms have not been read here as something that Lean did not check.
	if err == nil && states.Statement != s.Hash {
		return "", errOtherHash
	}
	return states.Meaning, err
}

func (j *Judge) hashes(ctx context.Context, env Environment, terms []byte, theorem string, limits Limits) (states, refutes kernel.Hashes, err error) {
	err = j.inLibrary(ctx, env, terms, limits, func(ctx context.Context, library *kernel.Library) (err error) {
		states, refutes, err = library.Hash(ctx, terms, theorem)
		return err
	})
	return states, refutes, err
}

// restate gives c the statement's hash, in place of another one with the same meaning hash.
// Lean's checker must have accepted the statement's terms, and given them that hash.
func (j *Judge) restate(ctx context.Context, c *checked, r Replay, s Statement) error {
	if c.Proves == s.Hash || c.Refutes == s.Hash {
		return nil
	}
	meaning, err := j.meaningOf(ctx, r.Env, s, r.Limits)
	if err != nil || meaning == "" {
		return err
	}
	if err := j.addMeanings(ctx, c, r); err != nil {
		return err
	}
	switch meaning {
	case c.states.Meaning:
		c.Proves, c.states.Statement = s.Hash, s.Hash
	case c.refutes.Meaning:
		c.Refutes, c.refutes.Statement = s.Hash, s.Hash
	}
	return nil
}

// addMeanings gives c the meaning hashes of what Lean's checker found that r's terms prove and refute.
func (j *Judge) addMeanings(ctx context.Context, c *checked, r Replay) (err error) {
	if c.states.Statement == "" {
		c.states, c.refutes, err = j.hashes(ctx, r.Env, r.Terms, r.Theorem, r.Limits)
	}
	if err == nil && (c.states.Statement != c.Proves || c.refutes.Statement != c.Refutes) {
		c.states, c.refutes, err = kernel.Hashes{}, kernel.Hashes{}, errOtherHash
	}
	return err
}

// restateStored is restate for a statement's stored terms, of which nothing is yet known.
func (j *Judge) restateStored(ctx context.Context, c *checked, r Replay) error {
	if len(r.Statement) == 0 || c.Proves == r.StatementHash || c.Refutes == r.StatementHash {
		return nil
	}
	s := Statement{Theorem: cmp.Or(r.StatementTheorem, r.Theorem), Hash: r.StatementHash, Terms: r.Statement}
	d, err := j.describe(ctx, r.Env, s.Terms, s.Theorem, r.Limits, false)
	if err != nil || d.Hash != s.Hash {
		return err
	}
	if err := j.restate(ctx, c, r, s); err != nil {
		return cmp.Or(ctx.Err(), error(refuse(object.ReasonUnavailable,
			"the terms have another statement hash, and their meaning hash could not be compared: %v", err)))
	}
	return nil
}

// meaning returns the meaning hash of what c proves or refutes, if it has been computed.
func (c checked) meaning(refutes bool) string {
	if refutes {
		return c.refutes.Meaning
	}
	return c.states.Meaning
}
