// Package proofs brings proofs before the judge: as files, tactics, witnesses or
// certificates, one at a time or in a batch, new or stored.
package proofs
