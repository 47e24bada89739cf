package workspace

import (
	"crypto/ed25519"
	"encoding/pem"
	"os"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

// codeKeyUnreadable means that one of the store's own keys cannot be read.
const codeKeyUnreadable = "key_unreadable"

// OwnVerifier is the principal under which a store trusts its own verifier key.
const OwnVerifier = "this store"

// The store's two keys. They are separate so that no raw write, which the
// journal key signs, can pass for a verdict.
const (
	journalKey  = "journal"
	verifierKey = "verifier"
)

// NewKeyFile writes a new Ed25519 key and its .pub file, as ssh-keygen would.
func NewKeyFile(path string) error {
	_, err := newKey(path)
	return err
}

func newKey(path string) (ssh.Signer, error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	block, err := ssh.MarshalPrivateKey(private, "")
	if err != nil {
		return nil, err
	}
	signer, err := ssh.NewSignerFromKey(private)
	if err != nil {
		return nil, err
	}
	if err := WriteFile(path, pem.EncodeToMemory(block), 0o600); err != nil {
		return nil, err
	}
	return signer, WriteFile(path+".pub", ssh.MarshalAuthorizedKey(signer.PublicKey()), 0o644)
}

func readKey(path string) (ssh.Signer, error) {
	text, err := os.ReadFile(path)
	if err == nil {
		var signer ssh.Signer
		if signer, err = ssh.ParsePrivateKey(text); err == nil {
			return signer, nil
		}
	}
	return nil, UnreadableKey(path, err)
}

// UnreadableKey returns the error for one of the store's own keys.
func UnreadableKey(path string, err error) error {
	return object.Errorf(object.Unknown, codeKeyUnreadable, "the store's key %s cannot be read: %w", path, err).
		WithRemedy("copy it back from a backup, or clone the store to get new keys")
}

// ownVerifier returns the entry by which a store trusts its own verdicts. Only the judge gets at the private half.
func (r Root) ownVerifier() (verify.TrustedKey, error) {
	key, err := readKey(r.Path("keys", verifierKey))
	if err != nil {
		return verify.TrustedKey{}, err
	}
	return verify.TrustedKey{Principal: OwnVerifier, Role: verify.Verifier, Kind: object.Process, Key: object.KeyOf(key.PublicKey())}, nil
}

// JournalKey returns the key that signs the store's journal.
func (r Root) JournalKey() (ssh.Signer, error) { return readKey(r.Path("keys", journalKey)) }

// CheckKeys fails if the store has lost a key that it would sign with.
func (r Root) CheckKeys() error {
	_, err := r.ownVerifier()
	if place, _ := os.ReadFile(r.Path("keys", "place")); err == nil && string(place) == r.place() {
		_, err = r.JournalKey()
	}
	return err
}

// ForgetJournal makes the store start a new journal when it is next written.
func (r Root) ForgetJournal() error { return os.RemoveAll(r.Path("keys", "place")) }

// place tells a store from a copy of it.
func (r Root) place() string {
	host, _ := os.Hostname()
	return host + "\n" + string(r) + "\n"
}

// A journalSigner is loaded once the store's lock is held, so that two
// processes never both replace the key.
type journalSigner struct {
	ssh.Signer
	root Root
}

// load takes a new key, and so a new journal ID, if the store was copied or
// its journal has forked. Two copies that shared a key would fork at every write.
func (j *journalSigner) load(store *refs.Store) (err error) {
	place := j.root.place()
	if recorded, _ := os.ReadFile(j.root.Path("keys", "place")); string(recorded) == place {
		if j.Signer, err = j.root.JournalKey(); err != nil {
			return err
		}
		if heads, err := store.Ref(refs.JournalPrefix + store.JournalID()); len(heads) <= 1 || err != nil {
			return err
		}
	}
	if j.Signer, err = newKey(j.root.Path("keys", journalKey)); err != nil {
		return err
	}
	return WriteFile(j.root.Path("keys", "place"), []byte(place), 0o600)
}
