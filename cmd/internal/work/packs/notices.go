package packs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

// A store keeps notices in local tables, since no link keeps them from gc.
const (
	noticeTable   = "notices"   // notice: its bytes
	excuseTable   = "excuses"   // body: a verify.Withheld, as JSON
	takedownTable = "takedowns" // notice that was carried out here
)

// IncomingFolder is where, within a store's folder, downloads wait to be checked.
const IncomingFolder = "incoming"

// Excuse returns the notice by which a store accounts for a body that it lacks.
func Excuse(store *refs.Reader, body object.CID) (why verify.Withheld, found bool, err error) {
	return work.ReadLocal[verify.Withheld](store, excuseTable, body.Bytes())
}

// KeptNotice returns a notice that the store has kept.
func KeptNotice(store *refs.Reader, notice object.CID) (block object.Block, found bool, err error) {
	data, found, err := store.Local(noticeTable).Get(notice.Bytes())
	return object.Block{CID: notice, Data: data}, found, err
}

// KeptNotices returns every notice that the store has kept.
func KeptNotices(store *refs.Reader) (notices []SignedNotice, err error) {
	for row, err := range store.Local(noticeTable).Scan(nil) {
		var notice SignedNotice
		if err == nil {
			notice, err = ReadNotice(object.NewBlock(object.DagCBOR, slices.Clone(row.Value)))
		}
		if err != nil {
			return nil, err
		}
		notices = append(notices, notice)
	}
	return notices, nil
}

// Takedowns lists the takedown notices that were carried out in a store.
func Takedowns(store *refs.Reader) ([]object.CID, error) {
	var notices []object.CID
	for row, err := range store.Local(takedownTable).Scan(nil) {
		if err != nil {
			return nil, err
		}
		notice, err := object.CIDFromBytes(row.Key)
		if err != nil {
			return nil, err
		}
		notices = append(notices, notice)
	}
	return notices, nil
}

// ClosureOf returns the walk by which anything leaves a store. It sends a notice for each block
// that the store lacks on purpose. Unless withRestricted is set it holds back all that is
// restricted, and needs [index.EnsureAllButText].
func ClosureOf(view index.View, to pack.Sink, withRestricted bool) *pack.Closure {
	var restricted func(object.Block) (bool, error)
	if !withRestricted {
		restricted = view.Restricted()
	}
	loaded := map[object.CID]object.Block{}
	return &pack.Closure{From: view, To: to, Marks: view, WithRestricted: withRestricted, Restricted: restricted, Notice: func(body object.CID) (object.Block, error) {
		why, found, err := Excuse(view.Reader, body)
		if _, cached := loaded[why.Notice]; found && !cached {
			loaded[why.Notice], found, err = KeptNotice(view.Reader, why.Notice)
		}
		if err == nil && !found {
			err = object.Missing(body)
		}
		return loaded[why.Notice], err
	}}
}

// A SignedNotice is a notice with its block and the key that signed it.
type SignedNotice struct {
	*object.Notice
	Block  object.Block
	Signer object.PublicKey
}

// codeNotTheSigner means that only the key that signed a review can take it down.
const codeNotTheSigner = "not_the_signer"

// NewTakedown signs a notice that takes these blocks down.
func NewTakedown(blocks []object.CID, key ssh.Signer) (SignedNotice, error) {
	body := &object.Notice{Ground: object.WithheldTakedown}
	for _, c := range blocks {
		body.Bodies = append(body.Bodies, object.Mention{CID: c})
	}
	if err := object.Sign(body, key); err != nil {
		return SignedNotice{}, err
	}
	block, err := object.Encode(body)
	return SignedNotice{body, block, object.KeyOf(key.PublicKey())}, err
}

// ReadNotice decodes a notice and checks its signature. Signer is empty for an unsigned one.
func ReadNotice(block object.Block) (SignedNotice, error) {
	notice, err := object.Load[*object.Notice](object.Blocks{block.CID: block.Data}, block.CID)
	if err != nil {
		return SignedNotice{}, err
	}
	signer, err := object.Signer(notice)
	return SignedNotice{notice, block, signer}, err
}

func (n SignedNotice) named() (bodies []object.CID) {
	for _, body := range n.Bodies {
		bodies = append(bodies, body.CID)
	}
	return bodies
}

// Keep lets the notice account for any of its bodies that the store lacks, and erases none.
// One that is here gets no excuse, or a repair would take its loss for intended.
func (n SignedNotice) Keep(tx *refs.Tx) error {
	for _, body := range n.Bodies {
		held, err := tx.Has(body.CID)
		if err != nil {
			return err
		}
		if earlier, _, err := Excuse(tx.Reader, body.CID); err != nil {
			return err
		} else if held || earlier.Ground == object.WithheldTakedown {
			continue
		}
		row := verify.Withheld{Body: body.CID, Ground: n.Ground, By: n.Signer, Notice: n.Block.CID}
		if err := work.WriteLocal(tx, excuseTable, body.Bytes(), row); err != nil {
			return err
		}
	}
	return tx.WriteLocal(noticeTable).Set(n.Block.CID.Bytes(), n.Block.Data)
}

// CheckSigner refuses a takedown of a signed review by anyone but its signer.
func (n SignedNotice) CheckSigner(from object.Getter) error {
	for _, body := range n.Bodies {
		review, err := object.Load[*object.Review](from, body.CID)
		if err != nil {
			continue // absent, or no review
		}
		if signer, _ := object.Signer(review); signer != "" && signer != n.Signer {
			return object.Errorf(object.No, codeNotTheSigner, "only the key %s, which signed the review, can withhold it", signer.Fingerprint()).
				WithObject(body.String()).WithRemedy("have %s run the takedown with --key", review.Reviewer)
		}
	}
	return nil
}

// CarryOut removes the notice's bodies and keeps them out. Call [Scrub] after the update.
func (n SignedNotice) CarryOut(tx *refs.Tx) error {
	for _, body := range n.Bodies {
		if !isErasable(tx, body.CID) {
			continue
		}
		if err := tx.Withhold(body.CID); err != nil {
			return err
		}
	}
	if err := n.Keep(tx); err != nil {
		return err
	}
	if err := cmp.Or(tx.WriteLocal(work.ReplyTable).Clear(nil), forgetModules(tx)); err != nil {
		return err
	}
	return tx.WriteLocal(takedownTable).Set(n.Block.CID.Bytes(), nil)
}

// isErasable is false for history itself, which stays whatever a notice says.
func isErasable(from object.Getter, c object.CID) bool {
	data, err := from.Get(c)
	return err != nil || verify.MayBeWithheld(object.KindOf(object.Block{CID: c, Data: data}))
}

// leftovers are the names, in a store's folder, of what is derived from its objects or was left by a killed command.
var leftovers = []string{IncomingFolder, "exports", "releases", "scratch-*", "checkpoint-*", "outgoing-*", "purging-*", "stdin-*"}

// Scrub removes what a takedown leaves on the disk: words in the indexes,
// deleted bytes in the database's files, and the leftovers.
func Scrub(s *work.Store) error {
	entries, err := os.ReadDir(s.Root.Path())
	for _, entry := range entries {
		if slices.ContainsFunc(leftovers, func(glob string) bool { return doublestar.MatchUnvalidated(glob, entry.Name()) }) {
			err = errors.Join(err, os.RemoveAll(s.Root.Path(entry.Name())))
		}
	}
	return errors.Join(s.Workspace.Store.Reindex(), s.Workspace.Store.Compact(), err)
}

// obeys reports whether a takedown from elsewhere is carried out here.
// Otherwise anyone who can push could erase anything from every clone.
func obeys(s *work.Store, notice SignedNotice) bool {
	trusted := object.JournalID(notice.Signer) == s.Workspace.Store.JournalID() ||
		slices.ContainsFunc(s.Policy.Keys, func(key verify.TrustedKey) bool { return key.Key == notice.Signer })
	return trusted && notice.CheckSigner(s.View) == nil
}

// DescribeWithheld says in a few lines what a pack or a store lacks on purpose.
func DescribeWithheld(all []verify.Withheld) []string {
	var lines []string
	for _, withheld := range all {
		lines = append(lines, fmt.Sprintf("(%s): %s, by a notice from %s", cmp.Or(withheld.Kind, "file"), withheld.Ground, withheld.By.Fingerprint()))
	}
	return text.Tally(lines, "body")
}
