package judge

import (
	"os"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/workspace"
)

// verifierKey is the only way to the key that signs evidence.
func verifierKey(root workspace.Root) (key ssh.Signer, err error) {
	path := root.Path("keys", "verifier")
	stored, err := os.ReadFile(path)
	if err == nil {
		key, err = ssh.ParsePrivateKey(stored)
	}
	if err != nil {
		return nil, workspace.UnreadableKey(path, err)
	}
	return key, nil
}

// CheckKey fails if a store has lost the key that signs its verdicts.
func CheckKey(root workspace.Root) error {
	_, err := verifierKey(root)
	return err
}
