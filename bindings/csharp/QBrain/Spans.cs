#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace QBrain
{
    /// <summary>
    /// Some builds of Mono, Debian's among them, declare ReadOnlySpan's indexer and pinning method
    /// with other signatures than .NET Standard's. These do the same work on every runtime.
    /// </summary>
    internal static class Spans
    {
        /// <summary>What to pin. An empty span gives a null pointer, which C takes as "not given".</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static ref T Start<T>(this ReadOnlySpan<T> span) =>
            ref MemoryMarshal.GetReference(span.IsEmpty ? default : span);

        /// <summary>The same items, to index or to loop over.</summary>
        public static Span<T> Items<T>(this ReadOnlySpan<T> span) => MemoryMarshal.CreateSpan(ref span.Start(), span.Length);
    }
}
