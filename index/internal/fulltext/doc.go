// Package fulltext is a ranked inverted index over an ordered key-value table.
//
// Documents get rising numbers. A write appends one block of postings per term
// and reads none, so it costs the same however large the table is. A removed
// document is masked, and counts in no statistic. Scores and order depend only
// on the live documents, never on their numbers or on how writes were batched.
//
// The keys are:
//
//	s                     the next number, and the live documents' count and length
//	p TERM 0x00 NUMBER    postings from that document on: count, size, entries, positions
//	c NUMBER/256          a row per document: length, title length, marks, tie-break
//	x NUMBER/4096         a bit per removed document
//	r NUMBER              the owner's record of a document
//
// Keys that start with a capital letter are left to the table's owner.
package fulltext
