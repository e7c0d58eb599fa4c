"""Model-written answers from the released text alone, without sight of the solutions."""

# ruff: noqa: E501 (the answers stand as they were written)

from autograder.samples import Sample

SAMPLES = [
    Sample(
        "from the text: pandas and scikit-learn",
        {
            "standardise-answer": """
Z=StandardScaler().fit_transform(features)
""",
            "profile-function-answer": """
def profile(table, labels, poor):
    g=table.assign(poor=poor).groupby(labels)
    out=g.mean();out.insert(0,"households",g.size())
    return out
""",
            "nine-features-answer": """
Z_9=StandardScaler().fit_transform(features.drop(columns="overcrowded"))
""",
            "nine-clusters-answer": """
labels_9=KMeans(4,n_init=50,random_state=42).fit_predict(Z_9)
""",
            "nine-profile-answer": """
profile_9=profile(features,labels_9,poor)
""",
            "destinations-answer": """
destinations=features["overcrowded"].groupby(labels_9).sum()
""",
            "three-scores-answer": """
pca=PCA(3);scores_3=pca.fit_transform(Z);variance_kept=pca.explained_variance_ratio_.sum()
""",
            "three-clusters-answer": """
labels_pc=KMeans(4,n_init=50,random_state=42).fit_predict(scores_3)
""",
            "agreement-answer": """
agreement=adjusted_rand_score(base,labels_pc)
""",
            "six-clusters-answer": """
labels_6=KMeans(6,n_init=50,random_state=42).fit_predict(Z)
""",
            "flows-answer": """
flows=pd.crosstab(base,labels_6)
""",
            "kept-together-answer": """
def kept_together(before, after):
    return pd.crosstab(before,after,normalize="index").max(axis=1)
""",
        },
    ),
    Sample(
        "from the text: eigenvectors, unstack and rounding",
        {
            "standardise-answer": """
from scipy.stats import zscore
Z=pd.DataFrame(zscore(features,ddof=1),columns=features.columns).round(2)
Z.corr().round(1);
""",
            "profile-function-answer": """
def profile(table, labels, poor):
    rows={}
    for c in sorted(set(labels)):
        m=np.asarray(labels)==c
        rows[f"Cluster {c}"]={**table[m].mean(),"poor":poor[m].mean(),"households":m.sum()}
    return pd.DataFrame(rows).T.round(2)
""",
            "nine-features-answer": """
Z_9=Z.iloc[:,:-1]
""",
            "nine-clusters-answer": """
km=KMeans(4,n_init=50,random_state=1);labels_9=pd.Series(km.fit(Z_9).labels_+1)
""",
            "nine-profile-answer": """
profile_9=profile(features,labels_9,poor)
""",
            "destinations-answer": """
from collections import Counter
destinations=dict(sorted(Counter(labels_9[features.overcrowded==1]).items()))
""",
            "three-scores-answer": """
w,v=np.linalg.eigh(np.cov(Z.T));scores_3=(Z@v[:,::-1][:,:3]).round(2);variance_kept=round(w[-3:].sum()/w.sum(),2)
""",
            "three-clusters-answer": """
labels_pc=km.fit(scores_3).labels_.tolist()
plt.scatter(scores_3[0],scores_3[1],c=labels_pc);
""",
            "agreement-answer": """
agreement=round(adjusted_rand_score(labels_pc,base),2)
""",
            "six-clusters-answer": """
km=KMeans(6,n_init=50,random_state=123);labels_6=km.fit_predict(Z)
""",
            "flows-answer": """
households["b"]=base;households["s"]=labels_6
flows=households.groupby(["b","s"]).size().unstack()
""",
            "kept-together-answer": """
def kept_together(before, after):
    return [round(np.bincount(after[before==c]).max()/(before==c).sum(),2) for c in np.unique(before)]
""",
        },
    ),
]
