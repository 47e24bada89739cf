package verify

import (
	"slices"

	"github.com/mathclaim/mcl/object"
)

// A dossier is everything recorded about one claim.
//
// It takes every version of a review or of evidence, not only the heads.
// Anyone can write a child version, so otherwise anyone could bury a rejection.
type dossier struct {
	head  object.Record
	claim *object.Claim // nil if withheld
	// diverged names the claim or the formalizations whose heads conflict.
	diverged       []string
	formalizations []filed[*object.Formalization]
	evidence       []filedEvidence
	// refusals is the evidence of replays that refused stored terms.
	refusals []filedEvidence
	reviews  []filedReview
	// history holds every version of every formalization, retracted ones too.
	history statementHistory
	// checkout is the current one, and bound what it has for each binding, if there are both.
	checkout *object.Checkout
	bound    map[object.EntityID]object.Bound
	// same is set only for a reader with a policy.
	same sameness
	// unreadReviews, unreadStatements and unreadEvidence count withheld bodies.
	unreadReviews, unreadStatements, unreadEvidence int
	graph                                           object.Graph
	hasRuns                                         bool
	supersededBy                                    []object.EntityID
	versions                                        []object.Record
	// alike counts the failed attempts that a version stands for, beside itself.
	alike map[object.CID]int
}

// An abridging graph, such as a store, spares a status the reading of what only repeats.
type abridging interface {
	AboutInBrief(object.EntityID, ...object.Kind) ([]object.Record, map[object.CID]int, error)
}

type filed[B object.Body] struct {
	object.Record
	body B
}

type filedEvidence struct {
	filed[*object.Evidence]
	signer object.PublicKey
	// current is false once it is retracted or replaced.
	current bool
}

type filedReview struct {
	filed[*object.Review]
	signer object.PublicKey
	hash   string
	// unsourced is what [Unsourced] has against it.
	unsourced string
	// wording compares what it judged with the claim's present words.
	wording likeness
	// partOf is what [statementHistory.partsAround] says. A smaller binding, or a lone copy of the part, was not accepted.
	partOf int
}

// open reads a version's body. One that is withheld is not an error.
func open[B object.Body](g object.Graph, record object.Record) (item filed[B], here bool, err error) {
	body, err := object.Load[B](g, record.Body)
	if object.HasCode(err, object.CodeMissingObject) {
		return item, false, nil
	}
	return filed[B]{record, body}, err == nil, err
}

// signerOf counts a bad signature as none: it gives no authority, and fsck reports it.
func signerOf(body object.Signed) object.PublicKey {
	key, _ := object.Signer(body)
	return key
}

func gather(g object.Graph, id object.EntityID) (*dossier, error) {
	head, err := object.Head(g, id)
	file := &dossier{head: head, graph: g}
	if object.HasCode(err, object.CodeConflict) {
		file.diverged = append(file.diverged, head.Label())
	} else if err != nil {
		return nil, err
	}
	claim, _, err := open[*object.Claim](g, head)
	if err != nil {
		return nil, err
	}
	file.claim = claim.body
	if abridged, can := g.(abridging); can {
		file.versions, file.alike, err = abridged.AboutInBrief(id)
	} else {
		file.versions, err = g.About(id)
	}
	if err != nil {
		return nil, err
	}
	// The list just read answers the narrower questions that follow.
	g = knownAbout{g, file.versions}
	for _, read := range []func(object.Graph) error{file.readFormalizations, file.readEvidence, file.readReviews, file.readEdges} {
		if err := read(g); err != nil {
			return nil, err
		}
	}
	file.hasRuns = len(file.ofKind(object.KindRun)) > 0
	return file, nil
}

type knownAbout struct {
	object.Graph
	versions []object.Record
}

func (k knownAbout) About(_ object.EntityID, kinds ...object.Kind) ([]object.Record, error) {
	return only(k.versions, kinds...), nil
}

func only(versions []object.Record, kinds ...object.Kind) []object.Record {
	var kept []object.Record
	for _, version := range versions {
		if slices.Contains(kinds, version.Of) {
			kept = append(kept, version)
		}
	}
	return kept
}

func (d *dossier) ofKind(kind object.Kind) []object.Record { return only(d.versions, kind) }

func (d *dossier) readFormalizations(g object.Graph) error {
	live, err := object.Live(g, d.head.Entity, object.KindFormalization)
	if err != nil {
		return err
	}
	if d.history, err = readHistory(g, d.ofKind(object.KindFormalization)); err != nil {
		return err
	}
	for i, head := range live {
		if i == 0 || live[i-1].Entity != head.Entity {
			if _, err := object.Head(g, head.Entity); object.HasCode(err, object.CodeConflict) {
				d.diverged = append(d.diverged, head.Label())
			}
		}
		statement := filed[*object.Formalization]{head, d.history.bodyOf(head.CID)}
		here := statement.body != nil
		if here {
			if here, err = d.readBinding(&statement); err != nil {
				return err
			}
		}
		if here {
			d.formalizations = append(d.formalizations, statement)
		} else {
			d.unreadStatements++
		}
	}
	return nil
}

func (d *dossier) readEvidence(g object.Graph) error {
	live, err := object.Live(g, d.head.Entity, object.KindEvidence)
	if err != nil {
		return err
	}
	current := map[object.CID]bool{}
	for _, head := range live {
		current[head.Body] = true
	}
	seen := map[object.CID]bool{}
	// Of the versions that hold one body, a live one stands for it, or else a retraction.
	all := d.ofKind(object.KindEvidence)
	retractions := slices.DeleteFunc(slices.Clone(all), func(version object.Record) bool { return !version.Retracted })
	for _, version := range slices.Concat(live, retractions, all) {
		if seen[version.Body] {
			continue
		}
		seen[version.Body] = true
		item, here, err := open[*object.Evidence](g, version)
		if err != nil {
			return err
		}
		if here {
			d.evidence = append(d.evidence, filedEvidence{item, signerOf(item.body), current[version.Body]})
		} else {
			d.unreadEvidence++
		}
	}
	for _, item := range d.evidence {
		if item.body.IsRefusal() {
			d.refusals = append(d.refusals, item)
		}
	}
	return nil
}

// readReviews keeps the reviews of this claim that their signers have not superseded.
func (d *dossier) readReviews(g object.Graph) error {
	var all []filedReview
	for _, version := range d.ofKind(object.KindReview) {
		item, here, err := open[*object.Review](g, version)
		if err != nil {
			return err
		}
		if !here {
			d.unreadReviews++
			continue
		}
		if item.body.Claim != d.head.Entity {
			continue
		}
		review := filedReview{filed: item, signer: signerOf(item.body), wording: compareWordings(g, item.body.ClaimBody.CID, d.head.Body)}
		if review.hash, err = object.PayloadHash(item.body); err != nil {
			return err
		}
		if review.unsourced, err = Unsourced(g, item.body); err != nil {
			return err
		}
		review.partOf = d.history.partsAround(item)
		all = append(all, review)
	}
	for i, review := range all {
		repeats := func(other filedReview) bool { return other.signer == review.signer && other.hash == review.hash }
		ends := func(later filedReview) bool {
			return later.signer == review.signer && slices.Contains(later.body.Supersedes, review.hash) && MayReplace(g, later.body, review.body)
		}
		if !slices.ContainsFunc(all[:i], repeats) && !slices.ContainsFunc(all, ends) {
			// Anyone can record the same review again, with a later time.
			for _, other := range all[i:] {
				if repeats(other) {
					review.partOf = max(review.partOf, other.partOf)
				}
			}
			d.reviews = append(d.reviews, review)
		}
	}
	return nil
}

// isWhole reports whether every body about the claim could be read.
func (d *dossier) isWhole() bool {
	return d.claim != nil && d.unreadReviews+d.unreadEvidence == 0 && !slices.ContainsFunc(d.history, isUnread) &&
		!slices.ContainsFunc(d.reviews, func(r filedReview) bool { return r.wording == unreadWording })
}

func (d *dossier) readEdges(g object.Graph) error {
	id := d.head.Entity
	for _, version := range d.ofKind(object.KindEdge) {
		// The ID tells the type, which saves reading every edge of a much-used lemma.
		if len(version.About) != 2 {
			continue
		}
		edge := object.Edge{Type: object.EdgeSupersedes, From: version.About[0], To: id}
		if edge.ID() != version.Entity || slices.Contains(d.supersededBy, edge.From) {
			continue
		}
		heads, err := g.Heads(version.Entity)
		if err != nil {
			return err
		}
		if current, _ := object.Current(heads); !current.Retracted {
			d.supersededBy = append(d.supersededBy, edge.From)
		}
	}
	return nil
}
