package workspace

import (
	"os"
	"path/filepath"

	"github.com/mathclaim/mcl/verify"
)

// CreateFilled is [Create] for a store that appears only once fill has put
// its content in and closed it.
func CreateFilled(dir string, policy verify.Policy, fill func(draft Root) error) (Root, error) {
	return Assemble(dir, func(draft Root) error {
		if err := os.RemoveAll(draft.Path()); err != nil {
			return err
		}
		made, err := Create(string(draft), policy)
		if err != nil {
			return err
		}
		if err := fill(made); err != nil {
			return err
		}
		// The store keeps its journal when it moves into place.
		final := Root(filepath.Dir(string(made)))
		return WriteFile(made.Path("keys", "place"), []byte(final.place()), 0o600)
	})
}
