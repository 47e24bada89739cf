package object

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
)

// codeBadSignature means that a signature does not verify.
const codeBadSignature = "bad_signature"

// KindJournalEntry is the kind of [JournalEntry].
const KindJournalEntry Kind = "journal_entry"

// MaxEntryVersions is the most versions that one journal entry lists.
const MaxEntryVersions = 10_000

// A JournalEntry is one link in a store's signed record of what it added.
type JournalEntry struct {
	// Journal is the [JournalID] of the key that signs the entry.
	Journal string `json:"journal"`
	// Sequence counts from 1.
	Sequence       int64     `json:"sequence"`
	Previous       CID       `json:"previous,omitzero"`
	Versions       []CID     `json:"versions"`
	IdempotencyKey string    `json:"idempotency_key,omitempty"`
	Signature      Signature `json:"signature,omitempty"`
}

func init() { register[JournalEntry]() }

// Kind returns [KindJournalEntry].
func (*JournalEntry) Kind() Kind { return KindJournalEntry }

func (e *JournalEntry) signature() *Signature { return &e.Signature }

func (e *JournalEntry) validate() error {
	return cmp.Or(
		require(KindJournalEntry, "journal", e.Journal != ""),
		require(KindJournalEntry, "valid place in its chain", e.Sequence >= 1 && (e.Sequence == 1) == e.Previous.IsZero()),
		require(KindJournalEntry, "list of versions within the limit", len(e.Versions) <= MaxEntryVersions),
	)
}

// JournalID derives a journal's ID from its key, so that no one else can extend it.
func JournalID(key PublicKey) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:16])
}

// Author checks that the entry is signed by its journal's key, and returns that key.
func (e *JournalEntry) Author() (PublicKey, error) {
	key, err := Signer(e)
	if err == nil && (key == "" || JournalID(key) != e.Journal) {
		return "", Errorf(No, codeBadSignature, "entry %d of journal %s is not signed by that journal's key", e.Sequence, e.Journal).
			WithRemedy("get the journal again from its owner")
	}
	return key, err
}
