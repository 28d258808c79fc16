#if !NET
namespace System.Runtime.CompilerServices;

/// <summary>The compiler knows this attribute, which .NET Standard lacks.</summary>
[AttributeUsage(AttributeTargets.Parameter)]
internal sealed class CallerArgumentExpressionAttribute(string parameterName) : Attribute
{
    public string ParameterName => parameterName;
}
#endif
