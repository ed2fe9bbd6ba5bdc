// Package sdks tests the gateway under the providers' own SDKs and eino, against
// scripted loopback servers. It shows what each SDK reads, never what a provider accepts.
package sdks
