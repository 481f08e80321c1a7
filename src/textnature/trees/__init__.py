"""Unrooted binary trees and minimum quartet cost search."""
