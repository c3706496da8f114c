//! Kubernetes list+watch for the browser.
